// What linear and kernel Fisher analysis require of their classes and their rule.
#pragma once

#include <span>
#include <vector>

#include "dmx/discriminant.hpp"

namespace dmx {

/// One for each class, adding up to 1.
std::vector<double> choose_priors(const FisherRule& rule, std::span<const double> class_weights);

}  // namespace dmx
