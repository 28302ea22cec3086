// The kernel between any number of rows and a basis, a strip of rows at a time.
#pragma once

#include <functional>
#include <vector>

#include "kernel_solvers/landmarks.hpp"
#include "kernels/kernel_columns.hpp"

namespace dmx {

template <class T>
struct StripOf {
  Index segment;
  Range rows;
  MatrixView<T> values;  ///< The visitor may change them.
  const KernelRows<T>& prepared;
};

/// The basis must outlive this object.
template <class T>
class TilesOf {
 public:
  /// Gives K(rows, basis).
  TilesOf(const Basis& basis, const Job& job);
  /// Gives that times `map`. Zeros at the foot of its columns cost nothing.
  TilesOf(const Basis& basis, ConstView<T> map, const Job& job);

  /// Stretches of rows for threads, which may each keep `bytes` of their own.
  static Blocks segments(Index rows, double bytes = 0);

  /// Visits the strips of each segment in order, and the segments side by side.
  void for_each_strip(const Selection& rows, Blocks parts, const Job& job,
                      const std::function<void(const StripOf<T>&)>& visit) const;
  void for_each_strip(const Selection& rows, const Job& job,
                      const std::function<void(const StripOf<T>&)>& visit) const {
    for_each_strip(rows, segments(rows.size()), job, visit);
  }

 private:
  const Basis& basis_;
  std::vector<KernelColumns<T>> columns_;
  std::vector<Packed<T>> map_;  // Some of its columns each.
  Index outputs_ = 0;
};

using Strip = StripOf<double>;
using BasisTiles = TilesOf<double>;

}  // namespace dmx
