// Fits the members of a blend, and scores every row out of sample.
//
// Leave-one-out is exact for a given kernel, but the kernel was learned from the row. With many
// rows for each hyperparameter that hardly shows. With few, or with groups, the rows are cross-
// fitted: each fold gets a kernel that was learned without it, and the folds' models are averaged,
// which is bagging (Breiman, 1996).
#pragma once

#include <vector>

#include "auto_kernel/distinct_rows.hpp"
#include "auto_kernel/sites.hpp"

namespace dmx::auto_kernel {

struct Member {
  LearnedKernel::Shape shape;
  LearnedKernel::Likelihood likelihood;
  /// A row for each row. The first member of a classifier is fitted to the class indicators by
  /// least squares, and gives the probit ones their start.
  Matrix<double> targets;
  double warp = 0;
  bool level_effects = false;
};

struct FittedMembers {
  std::vector<Record> experts;
  /// For each member.
  std::vector<Matrix<double>> scores;
  std::vector<LearnedKernel> kernels;
  std::vector<std::vector<double>> importances;  ///< By column of X. Each sums to 1, or is 0.
  Index folds = 1;
  Index leaves = 1;
  Index confined_classes = 0;  ///< Those whose groups all fall in one fold.
};

/// `strata` are lists of rows, each of which the folds share evenly.
FittedMembers fit_members(const std::vector<Member>& members, const Encoding& encoding,
                          const DistinctRows& rows, const std::vector<std::vector<Index>>& strata,
                          std::uint64_t seed, const Job& job);

}  // namespace dmx::auto_kernel
