// One member of a blend on one fold: its features, its kernel, and its solve.
#pragma once

#include "auto_kernel/cut_points.hpp"
#include "auto_kernel/members.hpp"

namespace dmx::auto_kernel {

/// A member's outcomes. Its scores are `centres` plus `unit` times the posterior mean.
struct Standardised {
  Outcomes outcomes;
  std::vector<double> centres;
  double unit = 1;

  static Standardised of(const Member& member, const DistinctRows& rows);
};

struct Fold {
  std::vector<Index> learned;  ///< The rows that the kernel is learned from.
  std::vector<Index> solved;   ///< Those that the model is fitted to.
  std::vector<Index> scored;
};

struct MemberFit {
  Record expert;
  Matrix<double> loo_scores;  ///< For each of the solved rows.
  double alpha = 0;
  Index leaves = 1;
  /// By encoded column.
  std::vector<double> weights;
  std::vector<double> importances;
};

/// For the probit, `probabilities` has a first guess for each of the solved rows.
MemberFit fit_member(const Member& member, const Standardised& targets, const DistinctRows& rows,
                     std::span<const Role> roles, const std::vector<ColumnCuts>& cuts,
                     const Fold& fold, const Matrix<double>& probabilities, Random& random,
                     const Job& job);

/// The peak of one such fit, with the expert that it leaves.
double member_fit_bytes(Index rows, Index columns, Index scores, int threads);

}  // namespace dmx::auto_kernel
