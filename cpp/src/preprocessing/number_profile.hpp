// What an encoder needs to know of some numbers. Profiles of row blocks merge.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "dmx/types.hpp"

namespace dmx::preprocessing {

constexpr double seconds_a_day = 86400;

struct WeightedValue {
  double value;
  double weight;
};

struct NumberProfile {
  double weight = 0;
  double mean = 0;
  double deviation = 0;  ///< The population standard deviation.
  double least = INFINITY;
  double largest = -INFINITY;
  double fractions = 0;  ///< The weight of the values that are not whole.
  /// For times, in seconds since midnight.
  double earliest_clock = INFINITY;
  double latest_clock = -INFINITY;
  /// Rising, and only if asked for. Many values are merged into centroids of about equal weight.
  std::vector<WeightedValue> histogram = {};

  /// The values must be finite, and the weights positive.
  static NumberProfile of(std::vector<WeightedValue> values, bool are_times, bool with_histogram);
  void merge(const NumberProfile& other);

  bool varies() const { return largest > least; }
  bool is_indicator() const { return fractions == 0 && least >= 0 && largest <= 1; }

  /// For each entry of the histogram, its mid-rank, scaled to mean 0 and standard deviation 1.
  std::vector<double> standard_ranks() const;
};

}  // namespace dmx::preprocessing
