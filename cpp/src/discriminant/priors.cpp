#include "discriminant/priors.hpp"

#include <algorithm>
#include <numeric>

#include "base/checks.hpp"

namespace dmx {

// The eigenproblems of this size cannot be cancelled, and more classes suggest a mistaken target.
constexpr Index max_classes = 1000;

std::vector<double> choose_priors(const FisherRule& rule, std::span<const double> class_weights) {
  const Index classes = std::ssize(class_weights);
  require(classes <= max_classes, "y has ", classes, " classes, but Fisher analysis takes at most ",
          max_classes);
  require(rule.priors.empty() || !rule.uniform_priors, "give priors or uniform_priors, not both");
  std::vector<double> priors = rule.priors;
  if (priors.empty()) priors.assign(class_weights.begin(), class_weights.end());
  if (rule.uniform_priors) std::ranges::fill(priors, 1.0);
  require(std::ssize(priors) == classes, "priors has ", priors.size(), " values, but y has ",
          classes, " classes");
  for (const double prior : priors) require_positive("each of priors", prior);
  const double total = std::accumulate(priors.begin(), priors.end(), 0.0);
  require_finite("the sum of priors", total);
  for (double& prior : priors) prior /= total;
  return priors;
}

}  // namespace dmx
