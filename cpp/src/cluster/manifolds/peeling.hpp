// Finds the clusters one by one, with no count given.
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

/// The points must be distinct, and in random order. One that `repeats` at least `least_pile`
/// times, and lies on no flat, is a cluster of its own. The largest group comes first.
std::vector<Group> peel(Cloud cloud, std::span<const Index> repeats, Index least_pile,
                        FlatSearch& search);

/// The dimension of the steepest fall in a cluster's spread, or else `least`. One above `least` is
/// passed over if it would take in other clusters of the cloud, as a plane does its lines.
Index choose_dimension(const Spread& spread, Cloud cloud, Index least, Index least_rows);

}  // namespace dmx::cluster
