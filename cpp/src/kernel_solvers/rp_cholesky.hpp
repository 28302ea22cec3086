// Accelerated randomly pivoted Cholesky (RPCholesky; Epperly, Tropp and Webber, 2024): a low-rank
// approximation K ~ F F' from a few columns of K. Each pivot is drawn in proportion to its weight
// times its residual diagonal entry, in blocks by rejection sampling.
#pragma once

#include "base/random.hpp"
#include "kernel_solvers/landmarks.hpp"

namespace dmx {

/// `rank` of the candidates, or fewer if those span the rest, but at least one.
Landmarks rp_cholesky(const Training& candidates, Index rank, Random& random, const Job& job);

}  // namespace dmx
