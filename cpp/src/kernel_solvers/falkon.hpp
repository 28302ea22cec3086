// Falkon: Nystroem ridge regression by preconditioned conjugate gradients, after Rudi, Carratino
// and Rosasco (2017). It solves (F' W F + alpha I) u = F' W y without forming F' W F.
//
// Their preconditioner is that system on the landmarks alone. Here it is the system on the
// landmarks and a weighted subsample, whose solution is also the starting point. Iterations run in
// single precision where they can, with iterative refinement in double.
#pragma once

#include <optional>

#include "kernel_solvers/feature_sums.hpp"
#include "kernel_solvers/ridge_system.hpp"

namespace dmx {

/// Gives nothing if the direct solve is expected to be quicker, or if conjugate gradients do not
/// converge in twice the time that it would take. It gives no residuals.
std::optional<RidgeSolution> try_falkon(const Training& training, const Landmarks& landmarks,
                                        const Targets& targets, double alpha, bool intercept,
                                        const Job& job);

}  // namespace dmx
