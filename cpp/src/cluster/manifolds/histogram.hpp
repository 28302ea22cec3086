// The histogram of the distances to a flat, and the minimum-error threshold between its two modes
// (Kittler and Illingworth, 1986).
#pragma once

#include <array>
#include <optional>
#include <span>

#include "dmx/types.hpp"

namespace dmx::cluster {

struct Histogram {
  static constexpr Index bins = 64;

  double width = 1;
  std::array<Index, bins> counts = {};

  /// Leaves out distances beyond the last bin.
  void add(std::span<const double> distances);
};

/// A distance that separates the rows near a flat of this dimension from the rest, with at least
/// `least_rows` below it. It is the lowest interior minimum of Kittler and Illingworth's criterion
///
///   J = 1 + 2 (P1 ln s1 + P2 ln s2) - 2 (P1 ln P1 + P2 ln P2),
///
/// for the masses P and standard deviations s of the two sides, that lies in a valley too deep to
/// be chance. A run of empty bins, where J is level, counts as a minimum.
std::optional<double> minimum_error_threshold(const Histogram& histogram, Index dimension,
                                              Index least_rows);

}  // namespace dmx::cluster
