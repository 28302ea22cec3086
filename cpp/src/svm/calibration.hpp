// Platt's probabilities for a machine of two classes.
#pragma once

#include <cstdint>
#include <span>

#include "svm/solver.hpp"

namespace dmx::svm {

/// A row whose score is f has the target 1 with the chance 1 / (1 + exp(slope f + shift)).
struct Sigmoid {
  double slope = 0;
  double shift = 0;
  Termination termination = Termination::converged;  ///< Of the fits to the folds.
};

/// Fits the sigmoid to scores from five folds, each solved from `solution`. `weights` has one for
/// each row of the problem.
Sigmoid calibrate(const Problem& problem, const Solution& solution, std::span<const double> weights,
                  std::uint64_t seed, const SvmSolverOptions& options, const Job& job);

}  // namespace dmx::svm
