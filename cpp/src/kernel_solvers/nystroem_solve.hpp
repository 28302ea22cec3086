// Nystroem ridge regression for rows in memory: by Falkon where that is quicker, or else directly.
#pragma once

#include <span>

#include "kernel_solvers/feature_sums.hpp"
#include "kernel_solvers/ridge_system.hpp"

namespace dmx {

/// Takes an alpha for each target, and gives no residuals.
RidgeSolution solve_nystroem(const Training& training, const Landmarks& landmarks,
                             const Targets& targets, std::span<const double> alphas, bool intercept,
                             const Job& job);

}  // namespace dmx
