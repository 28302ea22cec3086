// Lloyd's steps in a kernel's space, with the centres in the span of a basis. No feature is kept: a
// row's kernel values are worked out again only when the centres have moved enough to matter to it.
#pragma once

#include <vector>

#include "kernel_solvers/landmarks.hpp"

namespace dmx::cluster {

/// A row's score for a cluster is k(x, basis) `coefficients` + `offsets`, and the largest wins.
struct ReducedPartition {
  std::vector<int> labels;
  Matrix<double> coefficients = {};
  std::vector<double> offsets = {};
  double inertia = 0;
  Index iterations = 0;
  Termination termination = Termination::converged;
};

/// Starts from the means of `start`: some rows of the table, with these labels.
ReducedPartition run_reduced_lloyd(const Training& training, const Basis& basis,
                                   const WeightedSubset& start, const std::vector<int>& labels,
                                   Index n_clusters, Index max_iter, const Job& job);

}  // namespace dmx::cluster
