// The linear system of a semismooth Newton step, in primal form (an unknown for each feature) or in
// dual form (one for each free multiplier).
//
// A subproblem seeks the function w and the intercept b whose multipliers, clipped from
//   last beta + sigma (targets - w(X) - b),
// give back w and meet the equality constraint.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "svm/solver.hpp"

namespace dmx::svm {

struct Direction {
  std::vector<double> scores;  ///< The change of w, at each row.
  double intercept = 0;        ///< The change of b.
  double slope = 0;            ///< <w, change of w>
  double curvature = 0;        ///< |change of w|^2
};

class NewtonSystem {
 public:
  /// The cheaper form for so many free multipliers, starting from the current iterate.
  static std::unique_ptr<NewtonSystem> make(SolverState& state, Index free);
  /// The estimated nanoseconds for a step of that form, or infinity if it does not fit in memory.
  static double step_cost(const SolverState& state, Index free);

  virtual ~NewtonSystem() = default;

  /// The step from multipliers whose sum is too large by `excess`, if it can be solved for.
  virtual std::optional<Direction> direction(std::span<const double> beta, RowList free,
                                             double excess, double sigma) = 0;
  /// Moves w along the last direction.
  virtual void advance(double length) = 0;
  /// targets - w(X)
  virtual std::vector<double> residuals() = 0;
  /// Makes these multipliers, which must give w, the current solution.
  virtual void adopt(std::vector<double> beta) = 0;
  /// Beyond this, rounding swamps what a larger sigma would gain.
  virtual double largest_sigma() const = 0;
};

}  // namespace dmx::svm
