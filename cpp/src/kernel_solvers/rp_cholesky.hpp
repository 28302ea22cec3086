// A Cholesky factorisation that draws each pivot by what is left of its diagonal entry, in blocks
// by rejection (Epperly, Tropp and Webber, 2024).
#pragma once

#include "base/random.hpp"
#include "kernel_solvers/landmarks.hpp"

namespace dmx {

/// `rank` of the candidates, or fewer if those span the rest, but at least one.
Basis pivot_at_random(const Training& candidates, Index rank, Random& random, const Job& job);

}  // namespace dmx
