// Approximate kernel k-means, after Chitta et al. (2011): Lloyd's algorithm in a kernel's feature
// space, with the centres confined to the span of the Nystroem landmarks. No feature is stored. A
// bound after Hamerly (2010) skips the kernel values of a row until the centres have moved enough
// to change its label.
#pragma once

#include <vector>

#include "kernel_solvers/landmarks.hpp"

namespace dmx::cluster {

/// A row's score for a cluster is k(x, landmarks) `coefficients` + `offsets`, and the largest wins.
struct NystroemPartition {
  std::vector<int> labels;
  Matrix<double> coefficients = {};
  std::vector<double> offsets = {};
  double inertia = 0;
  Index iterations = 0;
  Termination termination = Termination::converged;
};

/// Starts from the means of `start`: some rows of the table, with these labels.
NystroemPartition run_nystroem_lloyd(const Training& training, const Landmarks& landmarks,
                                     const WeightedSubset& start, const std::vector<int>& labels,
                                     Index n_clusters, Index max_iter, const Job& job);

}  // namespace dmx::cluster
