#include "stats/position.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"

namespace dmx::stats {
namespace {

// q percent of n. A whole or half result comes out so, although a q such as 0.07 has been rounded.
double percent_of(double q, double n) {
  const double share = n * q / 100;
  const double nearest = std::nearbyint(2 * share) / 2;
  return std::abs(share - nearest) <= 0x1p-51 * nearest ? nearest : share;
}

double position(double q, double n, PercentileMethod method) {
  const auto plotting_position = [=](double alpha) {
    return percent_of(q, n + 1 - 2 * alpha) + (alpha - 1);
  };
  const double count = percent_of(q, n);
  switch (method) {
    using enum PercentileMethod;
    case inverted_cdf:
      return std::ceil(count) - 1;
    case averaged_inverted_cdf:
      return (std::floor(count) + std::ceil(count) - 1) / 2;
    case closest_observation:
      return std::nearbyint(count) - 1;
    case interpolated_inverted_cdf:
      return count - 1;
    case hazen:
      return plotting_position(0.5);
    case weibull:
      return plotting_position(0);
    case linear:
      return plotting_position(1);
    case median_unbiased:
      return ((3 * n + 1) * q - 200) / 300;
    case normal_unbiased:
      return plotting_position(0.375);
    case lower:
      return std::floor(plotting_position(1));
    case higher:
      return std::ceil(plotting_position(1));
    case midpoint:
      return (std::floor(plotting_position(1)) + std::ceil(plotting_position(1))) / 2;
    case nearest:
      return std::nearbyint(plotting_position(1));
  }
  refuse("the percentile method is unknown");
}

}  // namespace

double percentile_position(double q, double n, PercentileMethod method) {
  return std::clamp(position(q, n, method), 0.0, n - 1);
}

}  // namespace dmx::stats
