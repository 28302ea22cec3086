// The direct systems of a problem. A primal one holds the cross-products of its targets too, so
// many targets are split into groups.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "linear_model/system.hpp"

namespace dmx::linear_model {

using LinearFit = Fit<LinearRegressor, LinearSummary>;

/// Checks the targets, and that the coefficients of so many fits have room.
void check_targets(const Problem& problem, Index fits, const Job& job);

class Systems {
 public:
  Systems(const Problem& problem, RidgeForm form, double largest_alpha, const Job& job);

  /// Takes an alpha for each target.
  LinearFit fit(std::span<const double> alphas, bool is_of_path = false) const;

  /// The system of all targets, or null if each group has only its primal.
  const System* dual() const { return dual_.get(); }
  Blocks groups() const { return groups_; }
  const System& primal(Index group) const { return *primal_[group]; }

 private:
  Solution solve(Index group, double alpha, std::vector<Index> targets) const;

  Problem problem_;
  const Job& job_;
  Blocks groups_;
  std::unique_ptr<System> dual_;
  std::vector<std::unique_ptr<System>> primal_;
};

}  // namespace dmx::linear_model
