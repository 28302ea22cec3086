// The proximal method of multipliers (Rockafellar, 1976), with a semismooth Newton method (Qi and
// Sun, 1993) for its subproblems. It solves the dual of problem.hpp where SMO takes millions of
// iterations: badly scaled columns, a very large C, a thin hard margin.
//
// Each subproblem adds the proximal term |beta - last beta|^2 / (2 sigma) to the dual, for a sigma
// that grows. The work does not depend on the condition number of the kernel matrix.
#pragma once

#include "svm/solver.hpp"

namespace dmx::svm {

/// The estimated nanoseconds with so many free multipliers, or infinity if it cannot be used.
double newton_cost(const SolverState& state, Index free);

/// Improves the iterate, and says whether the solve has ended. If not, the method ran out of memory
/// or met an indefinite kernel.
bool run_newton(SolverState& state);

}  // namespace dmx::svm
