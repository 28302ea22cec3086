// The points that a curve is fitted to, and what all curves' records share.
#pragma once

#include <span>
#include <vector>

#include "dmx/curves.hpp"
#include "linear_model/least_squares.hpp"
#include "models/curve_frame.hpp"

namespace dmx::curves {

using linear_model::Solution;

/// Those of positive weight.
struct Points {
  std::vector<double> x;
  std::vector<double> y;
  WeightedRows given;  ///< Where they stood, and their weights.
  double lowest;
  double highest;

  static Points of(std::span<const double> x, std::span<const double> y, Weights weights,
                   const Job& job);

  Index size() const { return std::ssize(x); }
  /// It stops counting at `most`.
  Index distinct(Index most, bool without_zero = false) const;
  CurveFrame frame(Curve::Family family) const;
  /// A round number near x's middle if 0 is far from there, so that a formula can be read.
  double origin() const;

  /// Ordinary least squares of `targets` on the design matrix `terms`. Both have a row for each
  /// point.
  Solution regress(ConstView<double> terms, ConstView<double> remainders,
                   std::span<const double> targets, bool intercept, const Job& job) const;

  /// Of the curve that is linear in the solution's terms, with 1 before them if it has an
  /// intercept.
  Record record(const CurveFrame& frame, const Solution& solution, bool intercept) const;
};

/// The solution's coefficients for those terms, which are not centred.
std::vector<DoubleDouble> coefficients_of(const Solution& solution, bool intercept);

Array rounded(std::span<const DoubleDouble> values);

}  // namespace dmx::curves
