// Scaling by a power of two, which is exact, so that squares neither overflow nor vanish.
#pragma once

#include <array>
#include <cmath>

namespace dmx {

constexpr double smallest_plain = 0x1p-350;
constexpr double largest_plain = 0x1p350;

/// The factor for values whose largest is of each class: zero, two of tiny values, plain and huge.
/// Tiny values stay under 1, so a new value overflows only if its z-score does.
constexpr std::array magnitude_scales{1.0, 0x1p700, 0x1p350, 1.0, 0x1p-680};

inline int magnitude_class(double value) {
  const double size = std::abs(value);
  if (size >= smallest_plain) return size < largest_plain ? 3 : 4;
  return static_cast<int>(size > 0) + static_cast<int>(size >= 0x1p-700);
}

inline bool is_plain_or_zero(double value) {
  const double size = value == 0 ? 1 : std::abs(value);
  return size >= smallest_plain && size < largest_plain;
}

inline double scale_for(double largest) {
  return magnitude_scales[magnitude_class(largest)];
}

}  // namespace dmx
