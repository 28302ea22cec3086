// The dual problem behind every kind of SVM. With a signed Lagrange multiplier for each row (beta =
// y alpha, for a classifier):
//
//   minimise    beta' K beta / 2 - targets' beta + epsilon |beta|_1
//   subject to  lower <= beta <= upper, and sum(beta) = total.
//
// The decision function is f = K beta + intercept. The residuals, targets - K beta, are minus the
// gradient of the smooth part of the objective.
#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "base/rows.hpp"
#include "kernels/gram.hpp"
#include "svm/data.hpp"

namespace dmx::svm {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Problem {
  const Data* data;
  std::vector<Index> rows = {};  ///< Of the table.
  std::vector<double> targets = {};
  std::vector<double> lower = {};  ///< Not above 0.
  std::vector<double> upper = {};  ///< Not below 0.
  double epsilon = 0;
  double total = 0;

  void add(Index row, double target, double low, double high) {
    rows.push_back(row);
    targets.push_back(target);
    lower.push_back(low);
    upper.push_back(high);
  }

  Index size() const { return std::ssize(rows); }
  double diagonal(Index i) const { return data->diagonal[rows[i]]; }

  /// Added to its residual, how fast the objective falls as a multiplier rises. It is -infinity
  /// outside LIBSVM's set I_up, that is, at the upper bound.
  double up_shift(Index i, double beta) const {
    return beta < upper[i] ? (beta < 0 ? epsilon : -epsilon) : -infinity;
  }
  /// Added to its residual, how fast the objective rises as a multiplier falls. It is infinity
  /// outside I_low.
  double low_shift(Index i, double beta) const {
    return beta > lower[i] ? (beta > 0 ? -epsilon : epsilon) : infinity;
  }
  /// Whether a multiplier is neither at a bound nor at the kink that epsilon makes.
  bool is_free(Index i, double beta) const { return up_shift(i, beta) == low_shift(i, beta); }
};

/// The maximal violating pair (Keerthi et al., 2001): the largest shifted residual over I_up and
/// the least over I_low. The KKT conditions hold when `max_up` <= `min_low`.
struct KktViolation {
  double max_up = -infinity;
  double min_low = infinity;

  double gap() const { return std::max(max_up - min_low, 0.0); }
};

/// Multipliers, with their residuals.
struct Iterate {
  std::vector<double> beta;
  std::vector<double> residuals;

  static Iterate zero(const Problem& problem) {
    return {std::vector<double>(problem.size()), problem.targets};
  }
};

KktViolation kkt_violation(const Problem& problem, const Iterate& iterate);

/// The mean over the free support vectors or, without any, the middle of the interval that the KKT
/// conditions allow.
double intercept_of(const Problem& problem, const Iterate& iterate);

/// Restores sum(beta) = total by moving as few multipliers as it takes, the free ones first.
void restore_equality(const Problem& problem, std::span<double> beta);

}  // namespace dmx::svm
