// The outer level of SMO: it chooses working sets, keeps the residuals, and sets settled rows
// aside.
#pragma once

#include <cstdint>

#include "svm/solver.hpp"

namespace dmx::svm {

enum class Outcome : std::uint8_t {
  ended,      ///< At the tolerance, or at a limit.
  imprecise,  ///< The rounding of T is as large as the gap.
  slow,       ///< It has taken as long as Newton's method would.
};

enum class Patience : std::uint8_t { until_newton_pays, endless };

/// Improves the attempt's point with kernel values of type T. Whatever the outcome, it leaves
/// residuals that were computed in double precision, and only those decide that it has converged.
template <class T>
Outcome run_smo(Attempt& attempt, Patience patience);

}  // namespace dmx::svm
