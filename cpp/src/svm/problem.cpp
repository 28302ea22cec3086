#include "svm/problem.hpp"

#include <algorithm>
#include <numeric>

namespace dmx::svm {

Extremes extremes_of(const Problem& problem, const Point& point) {
  Extremes found;
  for (Index i = 0; i < problem.size(); ++i) {
    found.top = std::max(found.top, point.residuals[i] + problem.rise(i, point.beta[i]));
    found.bottom = std::min(found.bottom, point.residuals[i] + problem.fall(i, point.beta[i]));
  }
  return found;
}

double offset_of(const Problem& problem, const Point& point) {
  double mean = 0;
  double count = 0;
  for (Index i = 0; i < problem.size(); ++i) {
    if (!problem.is_free(i, point.beta[i])) continue;
    mean += (point.residuals[i] + problem.rise(i, point.beta[i]) - mean) / ++count;
  }
  if (count > 0) return mean;
  const auto [top, bottom] = extremes_of(problem, point);
  if (std::isinf(top) || std::isinf(bottom)) return std::isinf(top) ? bottom : top;
  return std::midpoint(top, bottom);
}

void rebalance(const Problem& problem, std::span<double> beta) {
  const double total = problem.total;
  double excess = -total;
  double size = 0;
  for (const double value : beta) {
    excess += value;
    size += std::abs(value);
  }
  // What is mere rounding must not take a multiplier off its bound.
  const double rounding = 1e-13 * size;
  for (const bool free_only : {true, false}) {
    for (Index i = 0; i < problem.size() && std::abs(excess) > (free_only ? 0 : rounding); ++i) {
      if (free_only && !problem.is_free(i, beta[i])) continue;
      // With a sum of 0, moving toward 0 is always enough.
      const double low = total == 0 ? std::min(beta[i], 0.0) : problem.lower[i];
      const double high = total == 0 ? std::max(beta[i], 0.0) : problem.upper[i];
      const double wanted = beta[i] - excess;
      const double moved = std::clamp(wanted, low, high);
      excess = moved == wanted ? 0 : excess + (moved - beta[i]);
      beta[i] = moved;
    }
  }
}

}  // namespace dmx::svm
