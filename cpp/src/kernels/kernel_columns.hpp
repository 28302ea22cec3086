// Tiles of kernel values: the product, the norms and the function in one pass through the cache.
#pragma once

#include <vector>

#include "kernels/kernel_rows.hpp"
#include "kernels/sparse_block.hpp"
#include "linalg/product.hpp"

namespace dmx {

/// The most features whose product with a few rows is over within the first-level cache.
constexpr Index short_product = 64;

/// Up to `block_cols` rows, or any number of dense ones, packed to be the columns of many tiles.
template <class T>
class KernelColumns {
 public:
  void assign(const KernelRows<T>& source, Range range);

  Index size() const { return size_; }

  /// out(i, j) is the kernel of row `range.first + i` and column j. The rows' space gives the
  /// kernel. Throws if a value overflows.
  void evaluate(const KernelRows<T>& rows, Range range, MatrixView<T> out) const;

 private:
  using Term = Kernel::Term;

  const Term* evaluate(const Term* last, const KernelRows<T>& rows, Range range,
                       MatrixView<T> out) const;
  void evaluate_term(const Term& term, const KernelRows<T>& rows, Range range,
                     MatrixView<T> out) const;
  void evaluate_gaussian(T gamma, const KernelRows<T>& rows, Range range, MatrixView<T> out) const;
  void divide_by_norms(const KernelRows<T>& rows, Range range, MatrixView<T> out) const;
  void pair(const KernelRows<T>& rows, Range range, MatrixView<T> out, Pairing pairing) const;

  Index size_ = 0;
  Packed<T> dense_;
  SparseBlock<T> sparse_;
  std::vector<Index> positions_;  // Of a precomputed kernel.
  std::vector<T> squared_norms_;  // Padded to whole panels.
  T largest_squared_norm_ = 0;
};

/// Packs `rows` of a table in blocks of `block_cols`, on the job's threads.
template <class T>
std::vector<KernelColumns<T>> pack_columns(const KernelSpace& space, const Table& table,
                                           RowList rows, const Job& job);

}  // namespace dmx
