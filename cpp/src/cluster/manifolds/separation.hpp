// One step of Haralick and Harpaz's method: find a flat whose near points stand apart from the
// rest.
#pragma once

#include <optional>
#include <vector>

#include "base/random.hpp"
#include "cluster/manifolds/spread.hpp"

namespace dmx::cluster {

/// What the steps of one fit share.
struct FlatSearch {
  const Job& job;
  Random random;
  Index max_dim;
  /// The fewest sampled points that make a cluster.
  Index least_rows = 0;
  /// `iteration_limit` once a step has had fewer draws than it needed.
  Termination termination = Termination::converged;

  /// Notes it, if so.
  bool out_of_time();
};

struct Separation {
  Index dimension = 0;
  std::vector<Index> near;
};

/// The points must be distinct, and in random order. Of several dimensions, the lowest wins.
std::optional<Separation> separate(Cloud cloud, FlatSearch& search);

/// Where the distances of a cloud from a fitted flat part, if they do.
std::optional<double> cut_distances(const Spread& spread, std::span<const double> distances,
                                    Index least_rows);

}  // namespace dmx::cluster
