// Alternates between assigning all points to flats and refitting the flats, as in k-flats.
#pragma once

#include <span>
#include <vector>

#include "cluster/manifolds/lmclus.hpp"

namespace dmx::cluster {

struct Assignment {
  std::vector<Flat> flats;
  /// Each point's flat, or -1 for noise.
  std::vector<int> labels = {};

  static Assignment of(std::vector<Flat> flats, Cloud cloud, const Job& job);

  /// The points of each flat.
  std::vector<std::vector<Index>> members() const;
  std::vector<Index> sizes() const;
  Index occupied() const;
};

/// The probabilistic PCA of each group, with the threshold that its limit allows. Each must have
/// members.
std::vector<Flat> fit_groups(Cloud cloud, std::span<const Group> groups, Index axes,
                             PcaSolver solver, const Job& job);

/// Assigns and refits until no point moves, or for `rounds` rounds. It stops short of a round that
/// would leave a flat without points. `groups` give the dimensions and limits, and without them
/// there are no thresholds.
Assignment reassign(std::vector<Flat> flats, Cloud cloud, std::vector<Group> groups, int rounds,
                    PcaSolver solver, const Job& job);

/// Gives flats that have no thresholds their dimensions, and thresholds that hold all their points.
void enclose(Assignment& assignment, Cloud cloud, Cloud sample, const FlatSearch& search);

}  // namespace dmx::cluster
