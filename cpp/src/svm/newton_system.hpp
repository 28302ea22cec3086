// The linear algebra of a Newton step, in the columns' space or in the kernel's.
//
// A stage seeks the function w and the offset b whose multipliers, clipped from
// last beta + sigma (targets - w(X) - b), give back w and have the right sum.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "svm/solver.hpp"

namespace dmx::svm {

struct Direction {
  std::vector<double> scores;  ///< The change of w, at each row.
  double offset = 0;           ///< The change of b.
  double slope = 0;            ///< <w, change of w>
  double curvature = 0;        ///< |change of w|^2
};

class NewtonSystem {
 public:
  /// The cheaper form for so many free multipliers, starting from the attempt's point.
  static std::unique_ptr<NewtonSystem> make(Attempt& attempt, Index free);
  /// About how long a step of that form takes, or infinity if it has no room.
  static double step_cost(const Attempt& attempt, Index free);

  virtual ~NewtonSystem() = default;

  /// The step from multipliers whose sum is too large by `excess`, if it can be solved for.
  virtual std::optional<Direction> direction(std::span<const double> beta, RowList free,
                                             double excess, double sigma) = 0;
  /// Moves w along the last direction.
  virtual void advance(double length) = 0;
  /// targets - w(X)
  virtual std::vector<double> residuals() = 0;
  /// Makes the attempt's solution these multipliers, which must give w.
  virtual void adopt(std::vector<double> beta) = 0;
  /// Beyond this, rounding swamps what a larger sigma would gain.
  virtual double largest_sigma() const = 0;
};

}  // namespace dmx::svm
