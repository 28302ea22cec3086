// Shrinking and working-set selection for the outer level of SMO, after Joachims (1999).
#pragma once

#include <vector>

#include "svm/problem.hpp"

namespace dmx::svm {

/// The variables that shrinking has left. A position counts within this set, and a variable within
/// the problem.
class ActiveSet {
 public:
  /// All variables.
  ActiveSet(const Problem& problem, const Iterate& iterate);

  Index size() const { return std::ssize(variables_); }
  const std::vector<Index>& variables() const { return variables_; }
  std::vector<double>& residuals() { return residuals_; }
  const std::vector<double>& residuals() const { return residuals_; }

  /// Call this when the multiplier at a position has moved.
  void update_shifts(Index position, double beta);

  KktViolation violation() const;
  /// The positions that could be part of a violating pair.
  std::vector<Index> violators(KktViolation violation) const;
  /// The positions whose multipliers are free.
  std::vector<Index> free() const;
  /// Shrinks the set to these ascending positions.
  void shrink(RowList positions);

  /// Up to `count` positions: the worst KKT violators in I_up and I_low, and the newest free
  /// members of the last working set, of which `last_moved` moved.
  const std::vector<Index>& select_working_set(Index count, KktViolation violation,
                                               Index last_moved);

 private:
  void take_best(double sign, const std::vector<double>& shifts, double threshold, Index count,
                 Index stride, std::vector<Index>& selected);

  const Problem* problem_;
  std::vector<Index> variables_;
  std::vector<double> residuals_;
  std::vector<double> up_shift_;
  std::vector<double> low_shift_;
  std::vector<Index> working_set_;  // The newest first.
  std::vector<char> taken_;
  Index selections_ = 0;
  Index stride_ = 1;
};

}  // namespace dmx::svm
