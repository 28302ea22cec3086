// The posterior mean of a Gaussian process, which is kernel ridge regression, with its cavities.
//
// One leaf is an exact solve. With more, it is the partially independent conditional (PIC; Snelson
// and Ghahramani, 2007): the kernel is exact within a leaf, and a Nystroem approximation on
// landmarks between leaves. By Woodbury's identity that takes two passes over the leaves, so time
// is linear in the rows, and leave-one-out stays exact for that kernel.
#pragma once

#include "auto_kernel/ard_kernel.hpp"
#include "auto_kernel/sites.hpp"

namespace dmx::auto_kernel {

struct Basis {
  Matrix<double> points;  ///< Leaf after leaf.
  std::vector<Index> starts;
  Matrix<double> landmarks = {};

  Index leaves() const { return std::ssize(starts) - 1; }
  Range leaf(Index k) const { return {starts[k], starts[k + 1] - starts[k]}; }
};

/// In a leaf, f(x) is the sum of a coefficient times the covariance of x with each of that leaf's
/// points, and with each landmark.
struct Posterior {
  Matrix<double> coefficients;
  Matrix<double> landmark_coefficients;  ///< Those of each leaf in turn.
  Normals cavities;
};

Posterior solve_posterior(const ArdKernel& kernel, const Basis& basis, const Normals& sites,
                          const Job& job);

}  // namespace dmx::auto_kernel
