#include "base/priority_draw.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/random.hpp"

namespace dmx {

// A key is the logarithm of a uniform number over the weight, and most rows need no logarithm.
PriorityDraw PriorityDraw::of(Weights weights, Index count, std::uint64_t seed, Index first) {
  PriorityDraw draw;
  double bound = std::numeric_limits<double>::infinity();
  const auto prune = [&] {
    const std::vector<Index> kept = least_keys(draw.keys, count);
    draw = {pick(draw.places, kept), pick(draw.keys, kept)};
  };
  Random random(Random(seed).bits());
  random.skip(first);
  for (Index i = 0; i < std::ssize(weights); ++i) {
    const double level = 1 - random.uniform();
    if (!(weights[i] > 0) || level > bound * weights[i]) continue;
    draw.places.push_back(i);
    draw.keys.push_back(std::log(level) - std::log(weights[i]));
    if (std::ssize(draw.keys) < 2 * count + 64) continue;
    prune();
    bound = 1.001 * std::exp(std::ranges::max(draw.keys));
  }
  prune();
  return draw;
}

std::vector<Index> least_keys(std::span<const double> keys, Index count) {
  std::vector<Index> places = sequence(std::ssize(keys));
  if (count >= std::ssize(keys)) return places;
  std::ranges::nth_element(places, places.begin() + count, {},
                           [&](Index i) { return std::pair(keys[i], i); });
  places.resize(count);
  std::ranges::sort(places);
  return places;
}

std::vector<double> stand_in_weights(std::vector<double> weights, std::span<const double> keys) {
  const double least = std::exp(-std::ranges::max(keys));
  for (double& weight : weights) weight = std::max(weight, least);
  return weights;
}

WeightedSubset stand_ins(const WeightedSubset& subset, Index count, std::uint64_t seed) {
  if (count >= subset.size()) return subset;
  const auto draw = PriorityDraw::of(subset.weights, count, seed);
  return {pick(subset.rows, draw.places),
          stand_in_weights(pick(subset.weights, draw.places), draw.keys)};
}

}  // namespace dmx
