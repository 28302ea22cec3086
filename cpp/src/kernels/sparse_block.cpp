#include "kernels/sparse_block.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace dmx {

template <class T>
std::size_t SparseBlock<T>::find(std::int32_t feature) const {
  // An odd multiplier gives each feature of a narrow table a slot of its own.
  const std::size_t mask = slots_.size() - 1;
  const auto key = static_cast<std::size_t>(feature);
  std::size_t at = ((key + (key >> 15U)) * 0x9e3779b1U) & mask;
  while (slots_[at].feature != feature && slots_[at].count != 0) at = (at + 1) & mask;
  return at;
}

template <class T>
void SparseBlock<T>::assign(const CsrView<T>& table, Range rows) {
  rows_.clear();
  for (Index i = rows.first; i < rows.end(); ++i) rows_.append(table, i);
  const auto distinct = std::min<std::size_t>(rows_.columns.size(), table.cols);
  slots_.assign(std::bit_ceil(distinct + distinct / 2 + 1), Slot{});
  for (const std::int32_t feature : rows_.columns) {
    Slot& slot = slots_[find(feature)];
    slot.feature = feature;
    ++slot.count;
  }

  // A rare feature's `first` starts at the end of its entries, and falls as they are placed.
  std::int32_t common = 0;
  std::int32_t rare = 0;
  for (Slot& slot : slots_) slot.first = is_common(slot) ? common++ : rare += slot.count;
  common_ = Matrix<T>(common, block_cols, T{});
  rare_.resize(rare);
  for (std::int32_t i = 0; i < rows.count; ++i) {
    for (Index entry = rows_.offsets[i]; entry < rows_.offsets[i + 1]; ++entry) {
      Slot& slot = slots_[find(rows_.columns[entry])];
      if (is_common(slot)) {
        common_(slot.first, i) = rows_.values[entry];
      } else {
        rare_[--slot.first] = {i, rows_.values[entry]};
      }
    }
  }
}

template <class T>
void SparseBlock<T>::multiply_row(const CsrView<T>& left, Index row, T* out,
                                  std::vector<Entry>& hits) const {
  std::fill_n(out, block_cols, T{});
  hits.clear();
  for (Index entry = left.offsets[row]; entry < left.offsets[row + 1]; ++entry) {
    const Slot& slot = slots_[find(left.columns[entry])];
    const T value = left.values[entry];
    if (is_common(slot)) {
      hits.push_back({slot.first, value});
      continue;
    }
    for (Index k = slot.first; k < slot.first + slot.count; ++k) {
      out[rare_[k].row] += value * rare_[k].value;
    }
  }
  constexpr int vectors = 12;
  constexpr Index lanes = simd::lanes<T>;
  for (Index first = 0; first < block_cols; first += vectors * lanes) {
    std::array<simd::Vector<T>, vectors> sums{};
    for (const Entry& hit : hits) {
      const T* values = common_.row(hit.row) + first;
#pragma GCC unroll 12
      for (int v = 0; v < vectors; ++v) sums[v] += hit.value * simd::load(values + v * lanes);
    }
#pragma GCC unroll 12
    for (int v = 0; v < vectors; ++v) {
      simd::store(out + first + v * lanes, simd::load(out + first + v * lanes) + sums[v]);
    }
  }
}

template <class T>
template <Pairing How>
T SparseBlock<T>::merge_rows(const CsrView<T>& left, Index row, Index own_row) const {
  Index a = left.offsets[row];
  Index b = rows_.offsets[own_row];
  const Index a_end = left.offsets[row + 1];
  const Index b_end = rows_.offsets[own_row + 1];
  T sum = 0;
  while (a < a_end || b < b_end) {
    const Index a_column = a < a_end ? left.columns[a] : left.cols;
    const Index b_column = b < b_end ? rows_.columns[b] : left.cols;
    const T a_value = a_column <= b_column ? left.values[a++] : 0;
    const T b_value = b_column <= a_column ? rows_.values[b++] : 0;
    sum += pair_values<How, T>(a_value, b_value);
  }
  return sum;
}

template <class T>
void SparseBlock<T>::pair(const CsrView<T>& left, Range rows, MatrixView<T> out,
                          Pairing pairing) const {
  if (pairing != Pairing::product) {
    return with_pairing(pairing, [&]<Pairing How> {
      for (Index i = 0; i < rows.count; ++i) {
        for (Index j = 0; j < out.cols; ++j) out(i, j) = merge_rows<How>(left, rows.first + i, j);
      }
    });
  }
  std::vector<Entry> hits;
  alignas(64) std::array<T, block_cols> products;
  for (Index i = 0; i < rows.count; ++i) {
    multiply_row(left, rows.first + i, products.data(), hits);
    std::copy_n(products.data(), out.cols, out.row(i));
  }
}

template class SparseBlock<float>;
template class SparseBlock<double>;

}  // namespace dmx
