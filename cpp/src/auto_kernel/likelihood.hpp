// The marginal likelihood of a Gaussian process on one block of rows (Rasmussen and Williams, 2006,
// section 5.4.1), with its gradient and its average information matrix (Gilmour, Thompson and
// Cullis, 1995), which stands for the Hessian at the cost of one more product.
//
// With C the covariance of the sites, a = inverse(C) z and C_p the derivative by parameter p:
//   -log likelihood = (z'a + log det C) / 2,
//   gradient(p) = trace((inverse(C) - a a') C_p) / 2,
//   information(p, q) = (C_p a)' inverse(C) (C_q a) / 2.
#pragma once

#include "auto_kernel/ard_kernel.hpp"
#include "auto_kernel/sites.hpp"

namespace dmx::auto_kernel {

/// By the logarithms of the weights' parameters, then of the amplitude, then of the noise.
struct Evidence {
  double value = 0;  ///< The negative log likelihood, less a constant.
  std::vector<double> gradient;
  Matrix<double> information;

  explicit Evidence(Index parameters)
      : gradient(parameters), information(parameters, parameters, 0.0) {}
  void add(const Evidence& other);
};

struct BlockEvidence {
  Evidence evidence;
  Normals cavities;
};

/// `parameter_of` gives each feature's weight its parameter, of `parameters` in all. The noise
/// divides every precision. `seed` draws the mixture of scores that the information is taken from.
BlockEvidence block_evidence(const ArdKernel& kernel, RowList parameter_of, Index parameters,
                             ConstView<double> points, const Normals& sites, std::uint64_t seed,
                             const Job& job);

}  // namespace dmx::auto_kernel
