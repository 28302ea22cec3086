// Gives all points of a cloud their flats, and fits the flats to them in turn.
#pragma once

#include <span>
#include <vector>

#include "cluster/manifolds/peeling.hpp"

namespace dmx::cluster {

struct Assignment {
  std::vector<Flat> flats;
  /// What the flats make of the points.
  std::vector<int> labels = {};

  static Assignment of(std::vector<Flat> flats, Cloud cloud, const Job& job);

  /// The points of each flat.
  std::vector<std::vector<Index>> members() const;
  std::vector<Index> sizes() const;
  Index occupied() const;
};

/// The calibrated flats of groups that have members, with the thresholds that their limits allow.
std::vector<Flat> fit_groups(Cloud cloud, std::span<const Group> groups, Index axes,
                             const Job& job);

/// Assigns and refits until no point moves, or for `rounds` rounds. It stops short of a round that
/// would leave a flat without points. `groups` give the dimensions and limits, and without them
/// there are no thresholds.
Assignment reassign(std::vector<Flat> flats, Cloud cloud, std::vector<Group> groups, int rounds,
                    const Job& job);

/// Gives flats that have no thresholds their dimensions, and thresholds that hold all their points.
void enclose(Assignment& assignment, Cloud cloud, Cloud sample, const FlatSearch& search);

}  // namespace dmx::cluster
