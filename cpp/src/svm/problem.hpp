// The one problem behind every kind of SVM. With a signed multiplier for each row:
//
//   minimise    beta' K beta / 2 - targets' beta + epsilon |beta|_1
//   subject to  lower <= beta <= upper, and sum(beta) = total.
//
// The model is f = K beta + offset, and the residuals are targets - K beta.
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

  /// Added to its residual, what the objective gains as a multiplier rises.
  double rise(Index i, double beta) const {
    return beta < upper[i] ? (beta < 0 ? epsilon : -epsilon) : -infinity;
  }
  /// Added to its residual, what the objective loses as a multiplier falls.
  double fall(Index i, double beta) const {
    return beta > lower[i] ? (beta > 0 ? -epsilon : epsilon) : infinity;
  }
  /// Whether a multiplier is neither at a bound nor at the kink that epsilon makes.
  bool is_free(Index i, double beta) const { return rise(i, beta) == fall(i, beta); }
};

/// The best gain of a rise and the least loss of a fall. At the optimum no pair of them pays.
struct Extremes {
  double top = -infinity;
  double bottom = infinity;

  double gap() const { return std::max(top - bottom, 0.0); }
};

/// Multipliers, with their residuals in double precision.
struct Point {
  std::vector<double> beta;
  std::vector<double> residuals;

  static Point zero(const Problem& problem) {
    return {std::vector<double>(problem.size()), problem.targets};
  }
};

Extremes extremes_of(const Problem& problem, const Point& point);

/// The mean that the free multipliers ask for or, without any, the middle of what the rest allow.
double offset_of(const Problem& problem, const Point& point);

/// Moves as few multipliers as it takes to give them their sum, the free ones first.
void rebalance(const Problem& problem, std::span<double> beta);

}  // namespace dmx::svm
