// Loops over contiguous vectors, and copies of views.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "dmx/types.hpp"
#include "simd/simd.hpp"

namespace dmx {

template <class T>
T dot(const T* a, const T* b, Index count) {
  constexpr Index lanes = simd::lanes<T>;
  std::array<simd::Vector<T>, 4> sums{};
  Index j = 0;
  for (; j + 4 * lanes <= count; j += 4 * lanes) {
    for (int v = 0; v < 4; ++v) {
      sums[v] += simd::load(a + j + v * lanes) * simd::load(b + j + v * lanes);
    }
  }
  simd::for_each_vector<T>(count - j, [&](auto get, auto) { sums[0] += get(a + j) * get(b + j); });
  return simd::sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/// to += factor * from
template <class T>
void add_scaled(T* to, T factor, const T* from, Index count) {
  simd::for_each_vector<T>(count,
                           [=](auto get, auto put) { put(to, get(to) + factor * get(from)); });
}

template <class T>
void scale(T* values, T factor, Index count) {
  simd::for_each_vector<T>(count, [=](auto get, auto put) { put(values, get(values) * factor); });
}

template <class T>
double squared_norm(const Matrix<T>& values) {
  return dot(values.data(), values.data(), values.size());
}

/// Copies between views of one shape, converting the values.
template <class From, class To>
void copy(MatrixView<From> from, MatrixView<To> to) {
  if (from.col_stride == 1 && to.col_stride == 1) {
    for (Index i = 0; i < from.rows; ++i) std::copy_n(from.row(i), from.cols, to.row(i));
    return;
  }
  // A band of columns at a time, so that a transposed side stays in cache.
  constexpr Index band = 16;
  for (Index first = 0; first < from.cols; first += band) {
    const Index end = std::min(first + band, from.cols);
    for (Index i = 0; i < from.rows; ++i) {
      for (Index j = first; j < end; ++j) to(i, j) = static_cast<To>(from(i, j));
    }
  }
}

/// Copies the upper triangle of a square view onto the lower.
template <class T>
void mirror_upper(MatrixView<T> square) {
  for (Index i = 1; i < square.rows; ++i) {
    for (Index j = 0; j < i; ++j) square(i, j) = square(j, i);
  }
}

inline std::vector<double> column_squares(const Matrix<double>& matrix) {
  std::vector<double> squares(matrix.cols());
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < matrix.cols(); ++j) squares[j] += matrix(i, j) * matrix(i, j);
  }
  return squares;
}

}  // namespace dmx
