// Lloyd's steps: each point goes to its nearest centre, and each centre to the mean of its points.
#pragma once

#include "cluster/kmeans/partition.hpp"

namespace dmx::cluster {

struct Limits {
  Index max_iter;
  /// The run also ends when the squared moves of the centres sum to this or less, in the frame.
  double least_shift = 0;
};

/// The labels are always those of the nearest centres. An empty cluster takes the farthest point.
Partition run_lloyd(const Problem& problem, Matrix<double> start, Limits limits, const Job& job);

}  // namespace dmx::cluster
