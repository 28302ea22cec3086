// Running and scoring the trials of a hyperparameter search, exact or Nystroem.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "kernel_solvers/ridge_search.hpp"
#include "kernel_solvers/search_candidates.hpp"

namespace dmx {

/// Those of each candidate. One that was not tried has none.
using Trials = std::vector<std::vector<SearchTrial>>;

struct TrialScore {
  double error = 0;  ///< In units of the largest target, so that it ranks targets of any size.
  double hits = 0;
  double all = 0;

  /// Takes a row of this weight, out of a total. Without classes, its `label` is -1.
  void add(double weight, double total, std::span<const double> targets, const double* residuals,
           double unit, int label);
  void write(SearchTrial& trial, Index targets, double unit, bool has_classes) const;
};

class BestTrial {
 public:
  /// `place` is the position of a candidate and of an alpha. The first wins a tie.
  bool offer(double error, std::pair<Index, Index> place);
  /// Throws if no trial could be solved.
  std::pair<Index, Index> place() const;

 private:
  double error_ = std::numeric_limits<double>::infinity();
  std::pair<Index, Index> place_;
};

/// Checks the problem and the grid.
std::vector<Candidate> candidates_of(const SearchProblem& problem, const SearchGrid& grid,
                                     const Job& job);

/// Tries `members` at a time, from the middle widths outward, until time runs out.
Trials try_widths(const std::vector<Candidate>& candidates, int members, const Job& job,
                  const std::function<std::vector<SearchTrial>(Index, const Job&)>& try_width);

SearchSummary summary_of(const SearchGrid& grid, const Trials& trials, const BestTrial& best,
                         Index rows);

}  // namespace dmx
