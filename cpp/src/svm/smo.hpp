// Sequential minimal optimisation (SMO; Platt, 1998) for the dual of problem.hpp, on two levels,
// after ThunderSVM (Wen et al., 2018).
//
// This outer level is a decomposition method with shrinking (Joachims, 1999). It selects a working
// set, has smo_subproblem.hpp solve it, and updates the gradient. Where that is slow,
// the steps of subspace_step.hpp take turns with it. At the tolerance it reconstructs
// the gradient in double precision, and checks the KKT conditions on that: for all rows, or as in
// screened_check.hpp.
#pragma once

#include <cstdint>

#include "svm/solver.hpp"

namespace dmx::svm {

enum class Outcome : std::uint8_t {
  ended,      ///< At the tolerance, or at a limit.
  imprecise,  ///< The rounding of T is as large as the KKT gap.
  slow,       ///< It has taken as long as Newton's method would.
};

/// Whether SMO stops as `slow`, for Newton's method to take over.
enum class Handover : std::uint8_t { to_newton, never };

/// Improves the iterate with kernel values of type T. Whatever the outcome, it leaves residuals
/// in double precision wherever `state.exact` asks, and only those decide that it has converged.
template <class T>
Outcome run_smo(SolverState& state, Handover handover);

}  // namespace dmx::svm
