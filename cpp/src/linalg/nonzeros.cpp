#include "linalg/nonzeros.hpp"

#include <algorithm>
#include <array>

namespace dmx {
namespace {

constexpr int group_vectors = 12;
// Up to this many columns, skipping zeros is estimated not to pay for listing the rest.
constexpr Index most_dense_cols = 64;
// A matrix of this many entries is not listed, which bounds the list's memory.
constexpr Index most_entries = 1 << 24;
// One row at a time reuses nothing of B, so each entry costs half as much again. Above this
// density, the dense product is quicker.
constexpr Index most_percent_nonzero = 60;

template <class T>
constexpr Index group_cols = group_vectors * simd::lanes<T>;

}  // namespace

template <class T>
Index Nonzeros<T>::products(ConstView<T> a) {
  const Index all = a.rows * a.cols;
  if (a.cols <= most_dense_cols || all >= most_entries) return all;
  Index count = 0;
  for (Index i = 0; i < a.rows; ++i) {
    count += std::count_if(a.row(i), a.row(i) + a.cols, [](T value) { return value != 0; });
  }
  return 100 * count > most_percent_nonzero * all ? all : count;
}

template <class T>
void Nonzeros<T>::assign(ConstView<T> a) {
  slices_ = 0;
  rows_ = a.rows;
  const Index count = products(a);
  if (count == a.rows * a.cols) return;

  constexpr Index entries_a_slice = 20;  // Enough to pay for loading and storing the sums.
  slices_ = std::max<Index>(count / (a.rows * entries_a_slice), 1);
  entries_.resize(count + 1);
  starts_.assign(1, 0);
  std::int32_t filled = 0;
  for (Index slice = 0; slice < slices_; ++slice) {
    const Index end = a.cols * (slice + 1) / slices_;
    for (Index i = 0; i < a.rows; ++i) {
      for (Index k = a.cols * slice / slices_; k < end; ++k) {
        entries_[filled] = {a.row(i)[k], static_cast<std::int32_t>(k * Packed<T>::panel_width)};
        filled += static_cast<std::int32_t>(a.row(i)[k] != 0);
      }
      starts_.push_back(filled);
    }
  }
}

template <class T>
void Nonzeros<T>::multiply_group(Range rows, typename Packed<T>::View b, MatrixView<T> c) const {
  constexpr Index lanes = simd::lanes<T>;
  constexpr int in_panel = Packed<T>::panel_vectors;
  const Index panel_size = Packed<T>::panel_width * b.depth;
  for (Index slice = 0; slice < slices_; ++slice) {
    const std::int32_t* starts = &starts_[slice * rows_ + rows.first];
    for (Index i = 0; i < rows.count; ++i) {
      T* out = c.row(i);
      std::array<simd::Vector<T>, group_vectors> sums;
#pragma GCC unroll 12
      for (int v = 0; v < group_vectors; ++v) {
        sums[v] = slice > 0 ? simd::load(out + v * lanes) : simd::Vector<T>{};
      }
      for (Index at = starts[i]; at < starts[i + 1]; ++at) {
        const auto [value, position] = entries_[at];
        const T* right = b.data + position;
#pragma GCC unroll 12
        for (int v = 0; v < group_vectors; ++v) {
          sums[v] += value * simd::load(right + v / in_panel * panel_size + v % in_panel * lanes);
        }
      }
#pragma GCC unroll 12
      for (int v = 0; v < group_vectors; ++v) simd::store(out + v * lanes, sums[v]);
    }
  }
}

template <class T>
void Nonzeros<T>::multiply(ConstView<T> a, Range rows, typename Packed<T>::View b,
                           MatrixView<T> c) const {
  Index done = 0;
  for (; slices_ > 0 && done + group_cols<T> <= c.cols; done += group_cols<T>) {
    multiply_group(rows, b.middle_cols(done, group_cols<T>), c.middle_cols(done, group_cols<T>));
  }
  if (done == c.cols) return;
  dmx::multiply<T>(a.middle_rows(rows.first, rows.count), b.middle_cols(done, c.cols - done),
                   c.middle_cols(done, c.cols - done));
}

template class Nonzeros<float>;
template class Nonzeros<double>;

}  // namespace dmx
