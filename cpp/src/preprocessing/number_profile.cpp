#include "preprocessing/number_profile.hpp"

#include <algorithm>
#include <utility>

namespace dmx::preprocessing {
namespace {

// A centroid holds at most this part of the weight, which bounds the error of a rank.
constexpr Index centroids = 1024;

// The values must be sorted. The least and the largest stay as they are.
std::vector<WeightedValue> compressed(const std::vector<WeightedValue>& values, double total) {
  std::vector<WeightedValue> distinct;
  for (const WeightedValue& each : values) {
    if (distinct.empty() || distinct.back().value != each.value)
      distinct.push_back({each.value, 0});
    distinct.back().weight += each.weight;
  }
  if (std::ssize(distinct) <= 2 * centroids) return distinct;
  std::vector<WeightedValue> merged{distinct[0], distinct[1]};
  for (std::size_t i = 2; i < distinct.size(); ++i) {
    WeightedValue& last = merged.back();
    const double weight = last.weight + distinct[i].weight;
    if (i + 1 == distinct.size() || weight > total / centroids) {
      merged.push_back(distinct[i]);
    } else {
      last = {std::lerp(last.value, distinct[i].value, distinct[i].weight / weight), weight};
    }
  }
  return merged;
}

}  // namespace

NumberProfile NumberProfile::of(std::vector<WeightedValue> values, bool are_times,
                                bool with_histogram) {
  NumberProfile profile;
  if (values.empty()) return profile;
  for (const auto [value, weight] : values) {
    profile.weight += weight;
    profile.least = std::min(profile.least, value);
    profile.largest = std::max(profile.largest, value);
    profile.fractions += value == std::trunc(value) ? 0 : weight;
    if (!are_times) continue;
    const double clock = value - seconds_a_day * std::floor(value / seconds_a_day);
    profile.earliest_clock = std::min(profile.earliest_clock, clock);
    profile.latest_clock = std::max(profile.latest_clock, clock);
  }
  profile.mean = profile.least;
  if (profile.varies()) {
    // About a first value and in a unit near the range, no sum cancels and no square overflows.
    const double range = profile.largest / 2 - profile.least / 2;
    const double factor = std::ldexp(1.0, -std::max(std::ilogb(range), -1000));
    const double origin = values[0].value * factor;
    double sum = 0;
    for (const auto [value, weight] : values) sum += weight * (value * factor - origin);
    const double shift = sum / profile.weight;
    double squares = 0;
    for (const auto [value, weight] : values) {
      const double difference = value * factor - origin - shift;
      squares += weight * difference * difference;
    }
    profile.mean = (origin + shift) / factor;
    profile.deviation = std::sqrt(squares / profile.weight) / factor;
  }
  if (with_histogram) {
    std::ranges::sort(values, {}, [](WeightedValue x) { return std::pair(x.value, x.weight); });
    profile.histogram = compressed(values, profile.weight);
  }
  return profile;
}

// The update of Chan, Golub and LeVeque (1983).
void NumberProfile::merge(const NumberProfile& other) {
  if (other.weight == 0) return;
  if (weight == 0) {
    *this = other;
    return;
  }
  const double own_share = weight / (weight + other.weight);
  const double other_share = other.weight / (weight + other.weight);
  deviation = std::hypot(std::sqrt(own_share) * deviation, std::sqrt(other_share) * other.deviation,
                         2 * std::sqrt(own_share * other_share) * (mean / 2 - other.mean / 2));
  mean = std::lerp(mean, other.mean, other_share);
  weight += other.weight;
  least = std::min(least, other.least);
  largest = std::max(largest, other.largest);
  fractions += other.fractions;
  earliest_clock = std::min(earliest_clock, other.earliest_clock);
  latest_clock = std::max(latest_clock, other.latest_clock);
  std::vector<WeightedValue> both(histogram.size() + other.histogram.size());
  std::ranges::merge(histogram, other.histogram, both.begin(), {}, &WeightedValue::value,
                     &WeightedValue::value);
  histogram = compressed(both, weight);
}

std::vector<double> NumberProfile::standard_ranks() const {
  std::vector<double> ranks;
  double below = 0;
  double variance = 0;
  for (const WeightedValue& each : histogram) {
    const double share = each.weight / weight;
    ranks.push_back(below + share / 2 - 0.5);
    variance += share * ranks.back() * ranks.back();
    below += share;
  }
  for (double& rank : ranks) rank = variance > 0 ? rank / std::sqrt(variance) : 0;
  return ranks;
}

}  // namespace dmx::preprocessing
