#include "kernels/radial_tile.hpp"

#include <array>

namespace dmx {
namespace {

using simd::lanes;

template <class T, class Function>
struct Operands {
  Function function;
  ConstView<T> rows;
  const T* row_norms;
  const T* panels;
  const T* column_norms;
  MatrixView<T> out;

  // Some rows against some panels, in registers from the first product to the last exponential.
  template <int Rows, int Panels>
  [[gnu::always_inline]] void fill(Index first_row, Index first_col) const {
    constexpr int in_panel = Packed<T>::panel_vectors;
    constexpr int vectors = Panels * in_panel;
    constexpr Index width = Packed<T>::panel_width;
    std::array<simd::Vector<T>, Rows * vectors> sums;
#pragma GCC unroll 12
    for (int v = 0; v < vectors; ++v) {
      const auto half = T{-0.5} * simd::load(column_norms + first_col + v * lanes<T>);
#pragma GCC unroll 6
      for (int i = 0; i < Rows; ++i) sums[i * vectors + v] = half - row_norms[first_row + i] / 2;
    }
    const T* left = rows.row(first_row);
    const T* right = panels + first_col * rows.cols;
    Index k = 0;
    do {
#pragma GCC unroll 12
      for (int v = 0; v < vectors; ++v) {
        const auto values =
            simd::load(right + (v / in_panel * rows.cols + k) * width + v % in_panel * lanes<T>);
#pragma GCC unroll 6
        for (int i = 0; i < Rows; ++i)
          sums[i * vectors + v] += left[i * rows.row_stride + k] * values;
      }
    } while (++k < rows.cols);
    sums = function(sums);

    const Index count = out.cols - first_col;
    T* const corner = out.row(first_row) + first_col;
    if (count >= Panels * width) {
#pragma GCC unroll 6
      for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 12
        for (int v = 0; v < vectors; ++v) {
          simd::store(corner + i * out.row_stride + v * lanes<T>, sums[i * vectors + v]);
        }
      }
      return;
    }
#pragma GCC unroll 12
    for (int v = 0; v < vectors; ++v) {
      if (v * lanes<T> >= count) break;
#pragma GCC unroll 6
      for (int i = 0; i < Rows; ++i) {
        simd::store_first(corner + i * out.row_stride + v * lanes<T>, sums[i * vectors + v],
                          std::min(lanes<T>, count - v * lanes<T>));
      }
    }
  }
};

}  // namespace

template <class T, class Function>
void radial_tile(Function function, ConstView<T> rows, const T* row_norms,
                 typename Packed<T>::View columns, const T* column_norms, MatrixView<T> out) {
  constexpr int together = 4;
  constexpr Index width = Packed<T>::panel_width;
  const Operands<T, Function> tile{function, rows, row_norms, columns.data, column_norms, out};
  const Index grouped = rows.rows / together * together;
  for (Index j = 0; j < out.cols; j += width) {
    for (Index i = 0; i < grouped; i += together) tile.template fill<together, 1>(i, j);
  }
  for (Index i = grouped; i < rows.rows; ++i) {
    Index j = 0;
    for (; j + 3 * width <= out.cols; j += 3 * width) tile.template fill<1, 3>(i, j);
    for (; j < out.cols; j += width) tile.template fill<1, 1>(i, j);
  }
}

template void radial_tile(GaussianFunction<float>, ConstView<float>, const float*,
                          Packed<float>::View, const float*, MatrixView<float>);
template void radial_tile(GaussianFunction<double>, ConstView<double>, const double*,
                          Packed<double>::View, const double*, MatrixView<double>);
template void radial_tile(MaternFunction<float>, ConstView<float>, const float*,
                          Packed<float>::View, const float*, MatrixView<float>);
template void radial_tile(MaternFunction<double>, ConstView<double>, const double*,
                          Packed<double>::View, const double*, MatrixView<double>);

}  // namespace dmx
