// Radial basis functions of vectors, to be inlined into a tile's loop. Each takes
// -|x - y|^2 / 2 = <x, y> - |x|^2 / 2 - |y|^2 / 2, which rounding may have made positive.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "simd/exp.hpp"
#include "simd/math.hpp"

namespace dmx {

/// exp(-gamma |x - y|^2)
template <class T>
class GaussianFunction {
 public:
  explicit GaussianFunction(T gamma)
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

/// (1, 1 + t or 1 + t + t^2 / 3) exp(-t) for nu of 1/2, 3/2 or 5/2, with t^2 = 2 nu gamma |x - y|^2
/// (Rasmussen and Williams, 2006, section 4.2).
template <class T>
class MaternFunction {
 public:
  MaternFunction(T gamma, double nu)
      : rate_(static_cast<T>(-std::min<double>(4 * nu * gamma, std::numeric_limits<T>::max()))),
        linear_(nu > 1 ? 1 : 0),
        quadratic_(nu > 2 ? T{1} / 3 : 0) {}

  template <std::size_t N>
  [[gnu::always_inline]] auto operator()(std::array<simd::Vector<T>, N> closeness) const {
    // Here exp(-t) is 0 already, and the polynomial is still finite.
    const auto farthest = simd::broadcast(T{1e6});
    std::array<simd::Vector<T>, N> t;
#pragma GCC unroll 16
    for (std::size_t v = 0; v < N; ++v) {
      t[v] = simd::sqrt(simd::min(simd::max(rate_ * closeness[v], simd::Vector<T>{}), farthest));
      closeness[v] = -std::numbers::log2e_v<T> * t[v];
    }
    auto values = simd::exp2_of_negative(closeness);
#pragma GCC unroll 16
    for (std::size_t v = 0; v < N; ++v) values[v] *= (quadratic_ * t[v] + linear_) * t[v] + 1;
    return values;
  }

 private:
  T rate_;
  T linear_;
  T quadratic_;
};

}  // namespace dmx
