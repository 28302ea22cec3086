// How the posterior mean on a block of rows changes with its features.
#pragma once

#include "auto_kernel/learning.hpp"

namespace dmx::auto_kernel {

struct Directions {
  Matrix<double> projection;  ///< A row for each direction, and a column for each feature.
  std::vector<double> weights;
};

/// For the Matern: the leading eigenvectors of the average gradient outer product, along which the
/// function changes most (Radhakrishnan et al., 2024). As further features, they let the kernel
/// turn its axes. None if there are not two numbers to combine.
Directions gradient_directions(const Hyperparameters& learned, ConstView<double> points,
                               const std::vector<LearningBlock>& blocks, const Job& job);

/// For each feature, the mean squared change of the scores when it is shuffled (Breiman, 2001).
std::vector<double> permutation_importances(const Hyperparameters& learned,
                                            ConstView<double> points, const LearningBlock& block,
                                            const Job& job);

}  // namespace dmx::auto_kernel
