// Exact nearest-centre search. Single precision gives a lower bound on each distance, and
// differences in double precision decide among the centres that those leave.
#pragma once

#include <span>
#include <vector>

#include "neighbors/points.hpp"
#include "neighbors/sparse_distance.hpp"
#include "simd/simd.hpp"

namespace dmx {

/// The single-precision copies stand in slots, in any order, and vectors of slots are screened
/// together. All distances here are squared, and in the frame.
class Centres {
 public:
  static constexpr Index lanes = simd::lanes<float>;
  /// Rows are screened so many at a time.
  static constexpr Index batch = 6;

  /// For points of the frame and the slack of `like`. `order` lists the centre in each slot, and by
  /// default each has its own.
  Centres(const Points& like, Matrix<double> values, std::vector<Index> order, const Job& job);

  Index size() const { return values_.rows(); }
  /// Whole vectors of them. The spare ones are infinitely far from everything.
  Index slots() const { return round_up(size(), lanes); }
  Index in_slot(Index slot) const { return order_[slot]; }
  Index slot_of(Index centre) const { return slot_of_[centre]; }

  const Matrix<double>& values() const { return values_; }
  Matrix<double> release() { return std::move(values_); }

  /// Threads may move different centres at once.
  void move(Index centre, const double* to);

  /// Lower bounds, with a row of slots for each of up to `batch` points. `lower` has `batch` rows.
  void screen(const Points& points, RowList which, MatrixView<float> lower) const;

  /// The first slot with the least value, in a row of a screen.
  Index least_slot(const float* lower) const;

  /// For dense points only: a centre, and a vector of slots. The latter is a row of (1 - slack)
  /// |c|^2, and one of -2 c for each feature.
  const float* single(Index centre) const { return single_.row(centre); }
  ConstView<float> singles() const { return single_; }
  const float* panel(Index first_slot) const { return panels_.row(first_slot); }

 private:
  friend class NearestCentreCheck;

  // What a point adds to a panel's sum to make it a lower bound.
  float term_of(const Points& points, Index i) const {
    return (1 - slack_) * points.squared_norm(i) - Points::absolute_error;
  }

  template <int Vectors>
  void screen_dense(const Points& points, RowList which, Index slot, MatrixView<float> lower) const;
  void screen_sparse(const Points& points, Index i, float* lower) const;

  const Frame* frame_;
  bool sparse_;
  float slack_;
  Matrix<double> values_;
  std::vector<Index> order_;
  std::vector<Index> slot_of_;
  Matrix<float> single_;
  Matrix<float> panels_;  // For sparse points, all slots make one panel.
  std::vector<SumOfSquares> squared_norms_;
};

/// The exact check, in double precision. Each thread needs its own.
class NearestCentreCheck {
 public:
  struct Nearest {
    Index centre;
    float upper;  ///< A bound on its distance.
  };

  NearestCentreCheck(const Points& points, const Centres& centres)
      : points_(points), centres_(centres), row_(points.is_sparse() ? 0 : points.features()) {}

  double squared_distance(Index i, Index centre);

  /// The nearest centre, given the point's row of a screen, which it may tighten. The first wins a
  /// tie.
  Nearest nearest(Index i, float* lower);

  /// Calls `visit(i, lower)` for each listed point, with its row of a screen.
  template <class Visit>
  void screen(RowList which, Visit visit) {
    if (lower_.size() == 0) lower_ = Matrix<float>(Centres::batch, centres_.slots());
    for (Index first = 0; first < std::ssize(which); first += Centres::batch) {
      const RowList some =
          which.subspan(first, std::min(Centres::batch, std::ssize(which) - first));
      centres_.screen(points_, some, lower_);
      for (Index k = 0; k < std::ssize(some); ++k) visit(some[k], lower_.row(k));
    }
  }

 private:
  void tighten(Index i, float* lower, float limit) const;
  Nearest closest_below(Index i, float* lower, float limit);

  const Points& points_;
  const Centres& centres_;
  std::vector<double> row_;
  Index loaded_ = -1;
  Matrix<float> lower_;
};

}  // namespace dmx
