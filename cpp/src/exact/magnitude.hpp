// Scaling by a power of two, which is exact, so that squares neither overflow nor vanish.
#pragma once

#include <array>
#include <climits>
#include <cmath>

namespace dmx {

constexpr double smallest_unscaled = 0x1p-350;
constexpr double largest_unscaled = 0x1p350;

/// The factor for values whose largest is of each class: zero, two tiny ones, unscaled and huge.
/// Tiny values stay under 1, so a new value overflows only if its z-score does.
constexpr std::array magnitude_scales{1.0, 0x1p700, 0x1p350, 1.0, 0x1p-680};

inline int magnitude_class(double value) {
  const double size = std::abs(value);
  if (size >= smallest_unscaled) return size < largest_unscaled ? 3 : 4;
  return static_cast<int>(size > 0) + static_cast<int>(size >= 0x1p-700);
}

inline bool needs_no_scaling(double value) {
  const double size = value == 0 ? 1 : std::abs(value);
  return size >= smallest_unscaled && size < largest_unscaled;
}

inline double scale_for(double largest) {
  return magnitude_scales[magnitude_class(largest)];
}

/// The binary exponent that stands for 0, below all others.
constexpr int exponent_of_zero = INT_MIN / 2;

/// The binary exponent of `value / scale`.
inline int binary_exponent(double value, double scale = 1) {
  return value > 0 ? std::ilogb(value) - std::ilogb(scale) : exponent_of_zero;
}

/// The power of two that brings a value with this binary exponent near 1.
inline int normalising_exponent(int exponent) {
  return exponent == exponent_of_zero ? 0 : -exponent;
}

}  // namespace dmx
