// The Gaussian kernel on few columns, where a product is too short to be worth storing.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "linalg/product.hpp"
#include "simd/exp.hpp"

namespace dmx {

/// exp(-gamma |x - y|^2), as a function of <x, y> - |x|^2 / 2 - |y|^2 / 2.
template <class T>
class Bell {
 public:
  explicit Bell(T gamma)
      : rate_(static_cast<T>(
            std::min<double>(2 * std::numbers::log2e * gamma, std::numeric_limits<T>::max()))) {}

  template <std::size_t N>
  [[gnu::always_inline]] auto operator()(std::array<simd::Vector<T>, N> closeness) const {
#pragma GCC unroll 16
    for (auto& values : closeness) values = simd::min(rate_ * values, simd::Vector<T>{});
    return simd::exp2_of_negative(closeness);
  }

 private:
  T rate_;
};

/// The kernel between contiguous rows and packed columns, each with its squared norms. Those of the
/// columns must go on to the end of the last panel.
template <class T>
void gaussian_tile(Bell<T> bell, ConstView<T> rows, const T* row_norms,
                   typename Packed<T>::View columns, const T* column_norms, MatrixView<T> out);

}  // namespace dmx
