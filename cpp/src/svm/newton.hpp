// A semismooth Newton method for problems on which SMO takes millions of steps: badly scaled
// columns, a very large C, a thin hard margin. Each stage solves the problem with the added term
// |beta - last beta|^2 / (2 sigma), for a sigma that grows (Rockafellar's proximal method of
// multipliers). Its work does not depend on the condition of the kernel matrix.
#pragma once

#include "svm/solver.hpp"

namespace dmx::svm {

/// About how long it would take with so many free multipliers, or infinity if it cannot be used.
double newton_cost(const Attempt& attempt, Index free);

/// Improves the attempt's point, and says whether the attempt has ended. If not, the method ran out
/// of room or met an indefinite kernel.
bool run_newton(Attempt& attempt);

}  // namespace dmx::svm
