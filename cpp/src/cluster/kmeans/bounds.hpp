// Keeps each point with its nearest centre as the centres move, and measures little to do so.
//
// A point has an upper bound on the distance to its own centre, and a lower bound for each group of
// the others (Ding et al., Yinyang k-means, 2015). A bound loosens by as much as its centres move.
// It is stored with their travel so far, so that a step only writes to the points that it measures.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cluster/kmeans/partition.hpp"
#include "neighbors/centres.hpp"

namespace dmx::cluster {

struct Move {
  std::int32_t point;
  int from;
};

class Bounds {
 public:
  /// Gives every point its nearest centre.
  Bounds(const Problem& problem, Matrix<double> start, std::vector<int>& labels, const Job& job);

  Centres& centres() { return centres_; }

  /// Takes note of how far each centre has just moved.
  void loosen(std::span<const double> distances);

  /// For a point whose label was changed from outside.
  void forget(Index i);

  /// Corrects the labels, and gives the points whose labels changed, in order.
  std::vector<Move> reassign();

 private:
  // A point whose bounds overlap.
  struct Suspect {
    std::int32_t point;
    std::int32_t own_slot;
    float reach;  // Its distance to its own centre, or a bit more.
    bool contested;
  };
  // A group that may hold a nearer centre.
  struct Pair {
    std::int32_t suspect;
    std::int32_t group;
  };
  // Each has room for a whole block.
  struct Scratch {
    NearestCentreCheck check;
    std::vector<Index> points;
    std::vector<Suspect> suspects;
    Matrix<Pair> pairs;
  };

  template <class Body>
  void for_each_block(double nanoseconds, Body body);

  float* lower(Index i) {
    return lower_.data() + i * groups_ + (i >> block_bits_) * Centres::lanes;
  }
  void set_upper(Index i, float distance);
  float stored_lower(float squared_distance, Index group) const;
  float rough_error(Index i, float squared_distance) const;
  Index most_pairs() const;

  std::span<Index> find_suspects(Range block, Scratch& scratch);
  std::span<Index> keep_contested(std::span<Index> points, Scratch& scratch);
  void tighten(RowList points, Suspect* suspects);
  Pair* list_pairs(std::span<Suspect> suspects, Pair* end);
  void measure_centres(std::span<const Pair> pairs, Suspect* suspects);
  void measure_groups(std::span<const Pair> pairs, Suspect* suspects);
  void search(RowList which, Scratch& scratch, std::vector<Move>* moves);

  const Problem& problem_;
  const Points& points_;
  std::vector<int>& labels_;
  const Job& job_;
  Index width_;  // Slots in a group: 1, or whole vectors.
  Centres centres_;
  Index groups_;
  int block_bits_;
  Matrix<float> upper_;  // Less its centre's travel.
  Matrix<float> lower_;  // Plus its group's travel. A vector of padding ends each block.
  std::vector<float> own_travel_;
  std::vector<float> group_travel_;
  std::vector<Scratch> scratch_;
  double last_cost_;
  float foresight_ = 0;  // How far beyond its reach a suspect measures.
};

}  // namespace dmx::cluster
