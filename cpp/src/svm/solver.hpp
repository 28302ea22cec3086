// Solves the dual of problem.hpp: by SMO in single precision, then in double, and by a semismooth
// Newton method where SMO converges slowly.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dmx/svm.hpp"
#include "svm/exact_kernel.hpp"
#include "svm/problem.hpp"

namespace dmx::svm {

struct Solution {
  Iterate iterate;
  /// w, if the solver went through it. On badly scaled columns it has digits that X' beta loses.
  std::vector<double> primal_weights = {};
  Index iterations = 0;
  Termination termination = Termination::converged;
  /// beta' K beta, if the residuals are too rough to give it.
  std::optional<double> squared_norm = {};
};

/// Which residuals of a solution must have been computed in double precision.
enum class Exact : std::uint8_t {
  all,
  near_margin,  ///< The others may keep the rounding of single precision, which is far from
                ///< mattering.
};

/// What the methods that take turns on a problem share.
struct SolverState {
  const Problem& problem;
  const SvmSolverOptions& options;
  const Job& job;
  ExactKernel kernel;
  Stage stage;
  Solution solution;
  Exact exact;

  double bytes() const { return options.cache_size * (1 << 20); }
  Index steps_left() const;
  /// If a limit has been reached, notes which in the solution.
  bool reaches_limit();
};

/// Goes from a known iterate to the multipliers `beta`, which must be feasible, and from there to
/// the optimum.
Solution solve(const Problem& problem, Iterate start, const std::vector<double>& beta,
               const SvmSolverOptions& options, const Job& job, Exact exact = Exact::all);

}  // namespace dmx::svm
