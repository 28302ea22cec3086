// Tiles of kernel values: the product, the norms and the function in one pass through the cache.
#pragma once

#include <vector>

#include "kernels/kernel_rows.hpp"
#include "kernels/packed_rows.hpp"

namespace dmx {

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

  Index size_ = 0;
  PackedRows<T> plain_;
  std::vector<PackedRows<T>> weighted_;  // As in `KernelRows`.
  std::vector<Index> positions_;         // Of a precomputed kernel.
};

/// Packs `rows` of a table in blocks of `block_cols`, on the job's threads.
template <class T>
std::vector<KernelColumns<T>> pack_columns(const KernelSpace& space, const Table& table,
                                           RowList rows, const Job& job);

}  // namespace dmx
