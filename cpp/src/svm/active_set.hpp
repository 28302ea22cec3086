// The multipliers that have not been set aside, and the choice of a working set among them.
#pragma once

#include <vector>

#include "svm/problem.hpp"

namespace dmx::svm {

/// A position counts within this set, and a variable within the problem.
class ActiveSet {
 public:
  /// All variables.
  ActiveSet(const Problem& problem, const Point& point);

  Index size() const { return std::ssize(variables_); }
  const std::vector<Index>& variables() const { return variables_; }
  std::vector<double>& residuals() { return residuals_; }

  /// Call this when the multiplier at a position has moved.
  void note(Index position, double beta);

  Extremes extremes() const;
  /// The positions that could be part of a pair that pays.
  std::vector<Index> unsettled(Extremes extremes) const;
  /// Sets aside all but these rising positions.
  void keep(RowList positions);

  /// Up to `count` positions: the worst violators on either side, and the youngest free members of
  /// the last choice, of which `last_moved` moved.
  const std::vector<Index>& choose(Index count, Extremes extremes, Index last_moved);

 private:
  void take_best(double sign, const std::vector<double>& shifts, double threshold, Index count,
                 Index stride, std::vector<Index>& chosen);

  const Problem* problem_;
  std::vector<Index> variables_;
  std::vector<double> residuals_;
  std::vector<double> rise_;
  std::vector<double> fall_;
  std::vector<Index> chosen_;  // The youngest first.
  std::vector<char> taken_;
  Index choices_ = 0;
  Index stride_ = 1;
};

}  // namespace dmx::svm
