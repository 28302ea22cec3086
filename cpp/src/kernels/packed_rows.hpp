// One copy of some rows, packed to be the columns of tiles: it sums a measure, and applies a term.
#pragma once

#include <vector>

#include "kernels/kernel_rows.hpp"
#include "kernels/sparse_block.hpp"
#include "linalg/product.hpp"

namespace dmx {

/// The most features whose product with a few rows is over within the first-level cache.
constexpr Index short_product = 64;

template <class T>
class PackedRows {
 public:
  void assign(const RowCopy<T>& source, Range range);

  /// out(i, j) is the term's value for row `range.first + i` and packed row j.
  void evaluate(const Kernel::Term& term, const RowCopy<T>& rows, Range range,
                MatrixView<T> out) const;

 private:
  bool products_keep_digits(T gamma, const RowCopy<T>& rows, Range range) const;
  template <class Function>
  void evaluate_smooth(Function function, const RowCopy<T>& rows, Range range,
                       MatrixView<T> out) const;
  void squared_distances(const RowCopy<T>& rows, Range range, MatrixView<T> out) const;
  void divide_by_norms(const RowCopy<T>& rows, Range range, MatrixView<T> out) const;
  void pair(const RowCopy<T>& rows, Range range, MatrixView<T> out, Pairing pairing) const;

  Packed<T> dense_;
  SparseBlock<T> sparse_;
  std::vector<T> squared_norms_;  // Padded to whole panels.
  T largest_squared_norm_ = 0;
};

}  // namespace dmx
