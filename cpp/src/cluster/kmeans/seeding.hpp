// The points that k-means starts from.
#pragma once

#include <span>
#include <vector>

#include "base/random.hpp"
#include "cluster/kmeans/partition.hpp"

namespace dmx::cluster {

/// One position, drawn by its chance. If none has any, all have the same.
Index draw(std::span<const double> chances, Random& random);

/// `count` different positions below `size`, drawn by their weights if there are any.
std::vector<Index> draw_distinct(Index size, Weights weights, Index count, Random& random);

/// How many candidates greedy k-means++ tries for each centre.
Index greedy_trials(Index centres);

/// Greedy k-means++ (Arthur and Vassilvitskii, 2007): each next centre is the best of a few points,
/// drawn by their weighted squared distance to the centres so far.
std::vector<Index> spread_points(const Problem& problem, Index count, Random& random,
                                 const Job& job);

}  // namespace dmx::cluster
