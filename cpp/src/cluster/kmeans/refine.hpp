// Leads k-means out of local optima.
#pragma once

#include "base/random.hpp"
#include "cluster/kmeans/partition.hpp"

namespace dmx::cluster {

/// Whether `refine` works on a sample of the points. Its start then need not have converged.
bool refines_on_sample(const Problem& problem, Index centres);

/// Better centres, for a last run of Lloyd's steps to start from. They are sorted, so that one
/// partition has one numbering whatever the seed. The work is bounded by a count, not by a clock.
Partition refine(const Problem& problem, Partition start, Index max_iter, Random& random,
                 const Job& job);

}  // namespace dmx::cluster
