// The assignment step of Lloyd's algorithm, which skips most distances by the triangle inequality,
// after Yinyang k-means (Ding et al., 2015). The labels stay exactly those of the nearest centres.
//
// A point has an upper bound on the distance to its own centre, and a lower bound for each group of
// the others. Groups of one centre give the bounds of Elkan (2003), and one group those of Hamerly
// (2010). A bound loosens by the drift of its centres. It is stored with their total drift so far,
// so that an iteration only writes to the points that it measures.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cluster/kmeans/bounds.hpp"
#include "cluster/kmeans/remote_centres.hpp"

namespace dmx::cluster {

class YinyangBounds {
 public:
  /// Gives every point its nearest centre.
  YinyangBounds(const Problem& problem, Matrix<double> start, std::vector<int>& labels,
                const Job& job);

  Centres& centres() { return centres_; }

  /// Takes note of how far each centre has just moved.
  void loosen(std::span<const double> distances);

  /// For a point whose label was changed from outside.
  void forget(Index i);

  /// Corrects the labels, and gives the points whose labels changed, in order.
  std::vector<Move> reassign();

 private:
  // A point that passed the global filter: its upper bound is not below all its lower bounds.
  struct Candidate {
    std::int32_t point;
    std::int32_t own_slot;
    float radius;  // An upper bound on the distance to its own centre.
    bool may_move;
  };
  // A group that may hold a nearer centre.
  struct Pair {
    std::int32_t candidate;
    std::int32_t group;
  };
  // Each has room for a whole block.
  struct Scratch {
    NearestCentreCheck check;
    std::vector<Index> points;
    std::vector<Candidate> candidates;
    Matrix<Pair> pairs;
  };

  template <class Body>
  void for_each_block(double nanoseconds, Body body);

  float* lower(Index i) {
    return lower_.data() + i * groups_ + (i >> block_bits_) * Centres::lanes;
  }
  void set_upper(Index i, float distance);
  float stored_lower(float squared_distance, Index group) const;
  Index max_pairs() const;
  float usual_radius() const;

  std::span<Index> global_filter(Range block, Scratch& scratch);
  std::span<Index> group_filter(std::span<Index> points, Scratch& scratch);
  void tighten(RowList points, Candidate* candidates);
  Pair* list_pairs(std::span<Candidate> candidates, Pair* end);
  void measure_centres(std::span<const Pair> pairs, Candidate* candidates);
  void measure_groups(std::span<const Pair> pairs, Candidate* candidates);
  void full_search(RowList which, Scratch& scratch, std::vector<Move>* moves);

  const Problem& problem_;
  const Points& points_;
  std::vector<int>& labels_;
  const Job& job_;
  Index width_;  // Slots in a group: 1, or whole vectors.
  Centres centres_;
  RemoteCentres remote_{points_, centres_, labels_};
  Index groups_;
  int block_bits_;
  Matrix<float> upper_;  // Less its centre's drift.
  Matrix<float> lower_;  // Plus its group's drift. A vector of padding ends each block.
  std::vector<float> centre_drift_;
  std::vector<float> group_drift_;
  std::vector<Scratch> scratch_;
  double last_cost_;
  float lookahead_ = 0;  // How far beyond its radius a candidate measures.
};

}  // namespace dmx::cluster
