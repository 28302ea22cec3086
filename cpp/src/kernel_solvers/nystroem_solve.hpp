// Ridge regression on the features of a basis, for rows in memory, by the quicker of two routes.
#pragma once

#include <span>

#include "kernel_solvers/feature_sums.hpp"
#include "kernel_solvers/ridge_system.hpp"

namespace dmx {

/// Takes an alpha for each target, and gives no residuals.
RidgeSolution solve_reduced(const Training& training, const Basis& basis, const Targets& targets,
                            std::span<const double> alphas, bool intercept, const Job& job);

}  // namespace dmx
