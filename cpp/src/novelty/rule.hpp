// What a stream computes, and over which window.
#pragma once

#include <cstdint>

#include "dmx/novelty.hpp"
#include "exact/double_double.hpp"

namespace dmx::novelty {

enum class Statistic : std::uint8_t { mean, deviation, score };

/// Makes the median absolute deviation of normal values their standard deviation.
constexpr double deviations_per_mad = 1.482602218505602;

/// The score of a value that is `offset` from a window with no spread.
template <class V>
V score_without_spread(V offset) {
  return offset == 0 ? V{} : offset * infinity;
}

struct Rule {
  Statistic statistic;
  Index count;  ///< 0 for a span.
  double span;
  Index fewest;  ///< Fewer values give NaN.
  bool robust;
  double ddof;
  bool looks_back;  ///< The window is the one before a row, not the one that ends with it.

  /// Checks the options.
  static Rule of(Statistic statistic, const Window& window, double ddof = 1);
};

}  // namespace dmx::novelty
