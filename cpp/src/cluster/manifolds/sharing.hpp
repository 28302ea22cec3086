// Divides a sample among a given number of flats, which may touch.
#pragma once

#include <span>

#include "cluster/manifolds/mixture.hpp"
#include "cluster/manifolds/peeling.hpp"

namespace dmx::cluster {

struct Sharing {
  /// Over the first points of the cloud. Its cost is infinite if no start kept all clusters.
  Mixture mixture;
  /// Whether the peeled groups, with their noise, are likelier than that.
  bool keeps_groups = false;
};

/// The likeliest mixture from many starts: the peeled groups, k-means, drawn flats and spectral
/// curvature clustering. The points must be distinct, in random order, and more than `count`.
Sharing share_among(Cloud cloud, Index count, std::span<const Group> groups, FlatSearch& search);

}  // namespace dmx::cluster
