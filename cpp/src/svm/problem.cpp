#include "svm/problem.hpp"

#include <algorithm>
#include <numeric>

namespace dmx::svm {

KktViolation kkt_violation(const Problem& problem, const Iterate& iterate) {
  KktViolation found;
  for (Index i = 0; i < problem.size(); ++i) {
    found.max_up =
        std::max(found.max_up, iterate.residuals[i] + problem.up_shift(i, iterate.beta[i]));
    found.min_low =
        std::min(found.min_low, iterate.residuals[i] + problem.low_shift(i, iterate.beta[i]));
  }
  return found;
}

double intercept_of(const Problem& problem, const Iterate& iterate) {
  double mean = 0;
  double count = 0;
  for (Index i = 0; i < problem.size(); ++i) {
    if (!problem.is_free(i, iterate.beta[i])) continue;
    mean += (iterate.residuals[i] + problem.up_shift(i, iterate.beta[i]) - mean) / ++count;
  }
  if (count > 0) return mean;
  const auto [max_up, min_low] = kkt_violation(problem, iterate);
  if (std::isinf(max_up) || std::isinf(min_low)) return std::isinf(max_up) ? min_low : max_up;
  return std::midpoint(max_up, min_low);
}

void restore_equality(const Problem& problem, std::span<double> beta) {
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
