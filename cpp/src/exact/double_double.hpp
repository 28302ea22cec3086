// Double-double arithmetic (Dekker, 1971): numbers of about 32 digits, as the sum of two doubles.
#pragma once

#ifndef DMX_UNFUSED
#error "Fusing a product with a sum breaks this arithmetic: see dmx_add_core in core.cmake."
#endif

#include <cmath>
#include <limits>

#include "simd/math.hpp"

namespace dmx {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// V is a double or a vector of them.
template <class V>
struct Wide {
  V high{};
  V low{};

  /// The error-free transformations TwoSum and TwoProduct.
  static Wide sum(V a, V b) {
    const V total = a + b;
    const V from_b = total - a;
    return {total, (a - (total - from_b)) + (b - from_b)};
  }
  static Wide product(V a, V b) { return {a * b, simd::product_error(a, b, a * b)}; }

  /// Compensated summation (Ogita, Rump and Oishi, 2005). These two are quick, but let `low` grow:
  /// end a run of them with `normal` or `total`.
  void add(V term) {
    const Wide next = sum(high, term);
    *this = {next.high, low + next.low};
  }
  void add(Wide term) {
    const Wide next = sum(high, term.high);
    *this = {next.high, low + (next.low + term.low)};
  }

  /// Renormalised, with `high` as the nearest double.
  Wide normal() const { return sum(high, low); }
  Wide times_power_of_two(double factor) const { return {high * factor, low * factor}; }

  /// x less this number, rounded.
  V offset_of(V x) const { return (x - high) - low; }
};

using DoubleDouble = Wide<double>;
using WideVector = Wide<simd::Doubles>;

template <class V>
Wide<V> operator+(Wide<V> a, Wide<V> b) {
  a.add(b);
  return a.normal();
}

template <class V>
Wide<V> operator-(Wide<V> a, Wide<V> b) {
  return a + Wide<V>{-b.high, -b.low};
}

template <class V>
Wide<V> operator*(Wide<V> a, Wide<V> b) {
  const auto leading = Wide<V>::product(a.high, b.high);
  return Wide<V>::sum(leading.high, leading.low + (a.high * b.low + a.low * b.high));
}

template <class V>
Wide<V> operator*(Wide<V> a, V b) {
  const auto leading = Wide<V>::product(a.high, b);
  return Wide<V>::sum(leading.high, leading.low + a.low * b);
}

template <class V>
Wide<V> operator/(Wide<V> a, V b) {
  const V first = a.high / b;
  const auto back = Wide<V>::product(first, b);
  return Wide<V>::sum(first, (((a.high - back.high) - back.low) + a.low) / b);
}

/// The sum of the lanes.
inline DoubleDouble total(const WideVector& values) {
  DoubleDouble sum;
  for (Index i = 0; i < simd::lanes<double>; ++i) sum.add({values.high[i], values.low[i]});
  return sum.normal();
}

/// The point at `share` of the way from a to b, where a <= b and `share` is from 0 to 1.
inline DoubleDouble interpolate(double a, double b, double share) {
  if (share == 0 || a == b) return {a, 0};
  if (share == 1) return {b, 0};
  if (share == 0.5 && std::abs(a) + std::abs(b) < 0x1p900) {
    return DoubleDouble::sum(a, b).times_power_of_two(0.5);
  }
  if (std::isinf(a) || std::isinf(b)) return {a + b, 0};
  const double unit = b - a > 0x1p900 ? 0x1p200 : 1;
  const DoubleDouble step = DoubleDouble::sum(b / unit, -a / unit) * share;
  return (DoubleDouble{a / unit} + step).times_power_of_two(unit);
}

}  // namespace dmx
