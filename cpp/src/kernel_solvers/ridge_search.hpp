// Hyperparameter search by exact leave-one-out cross-validation of kernel ridge regression, after
// Rifkin and Lippert (2007). It minimises the mean squared leave-one-out residual over a grid of
// kernels, widths and regularisation strengths. Where they take an eigendecomposition for each
// width, one tridiagonal reduction serves all alphas here. Poor widths of the default grid are
// dropped by successive halving (Jamieson and Talwalkar, 2016).
#pragma once

#include "dmx/search.hpp"
#include "kernel_solvers/feature_sums.hpp"
#include "kernel_solvers/ridge_system.hpp"

namespace dmx {

struct SearchProblem {
  Table X;
  WeightedSubset subset;
  Targets targets;
  KernelForm form;
  bool standardize = false;
  /// If the targets are class indicators, the classes. A subsample keeps their shares.
  const Classes* classes = nullptr;
  /// None, or a label for each row of X. Rows that share one are left out together.
  Labels groups = {};
};

struct SearchResult {
  SearchSummary summary;
  Training best;  ///< All of the subset, in the best kernel's space.
  double alpha = 0;
  Matrix<double> loo_residuals;  ///< A row for each row of X, and NaN where it was not searched.
};

/// The grid's `kernels` must be filled in. It throws at once if the final refit would not fit in
/// memory.
SearchResult search_exact(const SearchProblem& problem, const SearchGrid& grid, const Job& job);

/// The same on all rows, with a Nystroem approximation for each width. It gives no residuals.
SearchResult search_nystroem(const SearchProblem& problem, const SearchGrid& grid, Index rank,
                             const Job& job);

}  // namespace dmx
