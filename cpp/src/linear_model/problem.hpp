// A least-squares problem, and its solution for one ridge term.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>
#include <span>
#include <vector>

#include "base/checks.hpp"
#include "dmx/linear_model.hpp"
#include "exact/condensed.hpp"

namespace dmx::linear_model {

struct Problem {
  const WeightedRows& rows;
  ConstView<double> y;  ///< A row for each row of the table.
  bool intercept;
  double tol = 0;
  /// What rounding took from each entry of a table that dmx made itself. It is then always refined.
  ConstView<double> remainders = {};
  /// If set, it stands for rows that are gone, and `rows` and `y` have their shapes but no values.
  const Condensed* condensed = nullptr;

  Index parameters() const { return rows.cols() + static_cast<Index>(intercept); }

  /// Such a problem is solved to the last digit, since that costs little.
  bool is_small() const {
    return condensed != nullptr || rows.count() * rows.cols() * y.cols <= (1 << 18);
  }

  /// The root of the ridge term that goes with the scaled weights.
  double root_of(double alpha) const {
    const double root = std::ldexp(std::sqrt(alpha), -rows.weight_exponent / 2);
    require(std::isfinite(root), "alpha overflows beside such small weights: rescale them");
    return root;
  }
};

constexpr int no_size = INT_MIN / 2;

/// The power of two of `value / scale`.
inline int size_of(double value, double scale = 1) {
  return value > 0 ? std::ilogb(value) - std::ilogb(scale) : no_size;
}

/// The power of two that brings something of this size near 1.
inline int exponent_for(int size) {
  return size == no_size ? 0 : -size;
}

/// In the user's units: y = offset + coefficients (x - centre).
struct Solution {
  std::vector<double> centre;
  Matrix<DoubleDouble> coefficients;  ///< A row for each target that was asked for.
  std::vector<DoubleDouble> offsets;
  LinearSummary summary;
  bool intercept_is_collinear = false;

  /// As in models/uncertainty.hpp, with the terms 1 and x - centre. Empty if the rows are too few.
  Matrix<double> root;
  std::vector<double> deviations;
  double freedom = 0;
};

/// The weighted squared leave-one-out residuals of some targets, with y times `unit`.
struct LeftOut {
  double unit;
  MatrixView<double> totals;  ///< A row for each target, and a column for each alpha.
  MatrixView<double> each;  ///< Empty, or a row for each row of the table, with those side by side.

  void add(Index row, Index target, Index alpha, double square) const {
    totals(target, alpha) += square;
    if (each.data != nullptr) each(row, target * totals.cols + alpha) = square;
  }
};

/// A row whose leave-one-out residuals rounding may have spoilt, as when its leverage is nearly 1.
struct Doubt {
  static constexpr double least_share = 1e-8;

  Index row;  ///< Among those that have weight.
  Index alpha;
  double error;                      ///< About that of its residuals, relative to y.
  std::vector<double> squares = {};  ///< One for each target.

  /// The error of dividing by a difference that is this share of its terms.
  static double of(double share) { return share > 0 ? 0x1p-52 / share : infinity; }
  bool matters() const { return error >= of(least_share); }
};

}  // namespace dmx::linear_model
