// Exact leave-one-out over a grid. One tridiagonal reduction of a width serves all ridge terms.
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
};

struct SearchResult {
  SearchSummary summary;
  Training best;  ///< All of the subset, in the best kernel's space.
  double alpha = 0;
  Matrix<double> loo_residuals;  ///< A row for each row of X, and NaN where it was not searched.
};

/// The grid's `kernels` must be filled in. It throws at once if the last fit would not fit in
/// memory.
SearchResult search_ridge(const SearchProblem& problem, const SearchGrid& grid, const Job& job);

/// The same on all rows, with a basis of this rank for each width. It gives no residuals.
SearchResult search_reduced(const SearchProblem& problem, const SearchGrid& grid, Index rank,
                            const Job& job);

}  // namespace dmx
