// Learns a kernel's weights, amplitude and noise by maximum a posteriori: the marginal likelihood
// is summed over disjoint blocks of rows, so its cost is linear in them (a composite likelihood;
// Varin, Reid and Firth, 2011), and the logarithms of the weights have a normal prior about their
// mean. Each step is Newton's, with the average information, within a box as its trust region. For
// the probit, each step also updates the sites (Hernandez-Lobato and Hernandez-Lobato, 2016).
#pragma once

#include "auto_kernel/ard_kernel.hpp"
#include "auto_kernel/sites.hpp"
#include "base/random.hpp"

namespace dmx::auto_kernel {

struct Hyperparameters {
  ArdKernel kernel;
  double noise = 1;  ///< Its variance. The probit has none to learn.
};

/// The rows of one block, as positions among the points.
struct LearningBlock {
  std::vector<Index> rows;
  Outcomes outcomes;
  Normals sites;
};

/// Disjoint random blocks, of all `rows` or of as many as learning needs.
std::vector<LearningBlock> random_blocks(std::vector<Index> rows, const Outcomes& outcomes,
                                         Random& random);

/// Replaces some blocks with neighbourhoods, which show the detail that only many rows resolve.
void localise_blocks(std::vector<LearningBlock>& blocks, const ArdKernel& kernel,
                     ConstView<double> points, const std::vector<Index>& rows,
                     const Outcomes& outcomes, Random& random, const Job& job);

/// Improves `start` in at most so many steps. The prior is centred on the ratios of the weights in
/// `centre`. Features of one `parameter_of` keep their ratios.
Hyperparameters learn(Hyperparameters start, const std::vector<double>& centre,
                      RowList parameter_of, ConstView<double> points,
                      std::vector<LearningBlock>& blocks, int max_steps, const Job& job);

}  // namespace dmx::auto_kernel
