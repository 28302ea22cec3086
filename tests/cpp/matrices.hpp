// Plain loops for making and comparing test matrices.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/random.hpp"
#include "dmx/types.hpp"

namespace dmx::test {

inline Matrix<double> random_matrix(Index rows, Index cols, std::uint64_t seed = 1) {
  Random random(seed);
  Matrix<double> values(rows, cols);
  std::generate_n(values.data(), values.size(), [&] { return 2 * random.uniform() - 1; });
  return values;
}

inline Matrix<double> plain_product(ConstView<double> a, ConstView<double> b) {
  Matrix<double> c(a.rows, b.cols, 0.0);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index k = 0; k < a.cols; ++k) {
      for (Index j = 0; j < b.cols; ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

inline Matrix<double> identity(Index size) {
  Matrix<double> values(size, size, 0.0);
  for (Index i = 0; i < size; ++i) values(i, i) = 1;
  return values;
}

/// The largest difference, or infinity for another shape or a NaN.
inline double distance(ConstView<double> a, ConstView<double> b) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (a.rows != b.rows || a.cols != b.cols) return infinity;
  double largest = 0;
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.cols; ++j) {
      const double difference = std::abs(a(i, j) - b(i, j));
      if (std::isnan(difference)) return infinity;
      largest = std::max(largest, difference);
    }
  }
  return largest;
}

}  // namespace dmx::test
