// Priority sampling (after Duffield, Lund and Thorup, 2007): weighted sampling without replacement
// that merges. A row's key rests on its weight and its position alone, so the draw is the same
// however the rows are cut into blocks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/weighted_subset.hpp"

namespace dmx {

struct PriorityDraw {
  std::vector<Index> places;  ///< Among the weights, rising.
  std::vector<double> keys;

  /// The `count` rows of least key, or all of positive weight. `first` rows come before these.
  static PriorityDraw of(Weights weights, Index count, std::uint64_t seed, Index first = 0);
};

/// The rising places of the `count` least keys.
std::vector<Index> least_keys(std::span<const double> keys, Index count);

/// For each row of a draw that left others out, its adjusted weight: that of the rows that it
/// represents.
std::vector<double> stand_in_weights(std::vector<double> weights, std::span<const double> keys);

/// A priority sample of up to `count` rows of a subset, with adjusted weights.
WeightedSubset stand_ins(const WeightedSubset& subset, Index count, std::uint64_t seed);

}  // namespace dmx
