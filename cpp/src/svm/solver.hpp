// Solves the problem of problem.hpp: by SMO, and by Newton's method where SMO crawls.
#pragma once

#include <vector>

#include "dmx/svm.hpp"
#include "svm/exact_kernel.hpp"
#include "svm/problem.hpp"

namespace dmx::svm {

struct Solution {
  Point point;
  /// With `has_plane`, w. On badly scaled columns it has digits that X' beta loses.
  std::vector<double> plane = {};
  Index iterations = 0;
  Termination termination = Termination::converged;
};

/// What the methods that take turns on a problem share.
struct Attempt {
  const Problem& problem;
  const SvmSolverOptions& options;
  const Job& job;
  ExactKernel kernel;
  Stage stage;
  Solution solution;

  double bytes() const { return options.cache_size * (1 << 20); }
  Index steps_left() const;
  /// If a limit has been reached, notes which in the solution.
  bool reaches_limit();
};

/// Goes from a known point to the multipliers `beta`, which must meet the constraints, and from
/// there to the optimum.
Solution solve(const Problem& problem, Point start, const std::vector<double>& beta,
               const SvmSolverOptions& options, const Job& job);

}  // namespace dmx::svm
