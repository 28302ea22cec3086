// LMCLUS, linear manifold clustering (after Haralick and Harpaz, 2007). It separates the points
// near some flat from the rest, recursively, removes them as a cluster, and repeats on what is
// left. It needs no number of clusters.
#pragma once

#include <vector>

#include "cluster/manifolds/separation.hpp"

namespace dmx::cluster {

/// A cluster among the sampled points.
struct Group {
  std::vector<Index> members;
  Index dimension = 0;
  /// Its threshold must stay below this, where other points begin.
  double limit = unlimited;
};

/// The points must be distinct, and in random order. One that `repeats` at least `min_repeats`
/// times, and lies on no flat, is a point mass: a cluster of its own. The largest group comes
/// first.
std::vector<Group> lmclus(Cloud cloud, std::span<const Index> repeats, Index min_repeats,
                          FlatSearch& search);

/// The dimension at the largest eigengap of a cluster, or else `least`. One above `least` is passed
/// over if it would take in other clusters of the cloud, as a plane does its lines.
Index choose_dimension(const Pca& pca, Cloud cloud, Index least, Index least_rows);

}  // namespace dmx::cluster
