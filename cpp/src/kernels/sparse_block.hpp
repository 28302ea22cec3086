// A few sparse rows, indexed by feature, as the right factor of a product.
#pragma once

#include <cstdint>
#include <vector>

#include "base/parallel.hpp"
#include "base/rows.hpp"
#include "linalg/product.hpp"

namespace dmx {

/// Its memory grows with the entries alone, however wide the table is.
template <class T>
class SparseBlock {
 public:
  /// At most `block_cols` rows.
  void assign(const CsrView<T>& table, Range rows);

  /// out(i, j) pairs row `rows.first + i` of `left` with row j of this block.
  void pair(const CsrView<T>& left, Range rows, MatrixView<T> out, Pairing pairing) const;

 private:
  // The entries of one feature. A common feature has a dense row, which vectors add faster.
  struct Slot {
    std::int32_t feature = -1;
    std::int32_t count = 0;
    std::int32_t first = 0;  // A row of `common_`, or a position in `rare_`.
  };
  struct Entry {
    std::int32_t row;
    T value;
  };

  bool is_common(const Slot& slot) const { return slot.count * 32 >= block_cols; }
  std::size_t find(std::int32_t feature) const;
  void multiply_row(const CsrView<T>& left, Index row, T* out, std::vector<Entry>& hits) const;
  template <Pairing How>
  T merge_rows(const CsrView<T>& left, Index row, Index own_row) const;

  SparseRows<T> rows_;
  std::vector<Slot> slots_;  // A hash table whose size is a power of two.
  Matrix<T> common_;
  std::vector<Entry> rare_;
};

}  // namespace dmx
