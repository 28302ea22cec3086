// A matrix that is made a block of rows at a time, and never held whole.
#pragma once

#include <functional>

#include "base/parallel.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

struct RowStream {
  /// Gives some rows, as a view of `scratch`, which it may resize. Any thread may call it.
  using Read = std::function<ConstView<double>(Range rows, Matrix<double>& scratch)>;
  using Visit = std::function<void(Index segment, Range rows, ConstView<double> block, const Job&)>;

  Index rows;
  Index cols;
  Read read;

  /// Stretches of rows for threads, which may each keep `bytes` of their own.
  Blocks segments(double bytes) const;

  /// Visits the blocks of each segment in order, and the segments side by side.
  void for_each_block(Blocks parts, Index block_rows, const Job& job, const Visit& visit) const;

  /// The Gram matrix A' A.
  Symmetric<double> gram(const Job& job) const;
  /// A B.
  Matrix<double> times(ConstView<double> b, const Job& job) const;
};

}  // namespace dmx
