// What the record of a least-squares fit holds for its intervals.
//
// The value at a point is linear in some terms b. Its variance is deviation^2 |root b|^2, and that
// of a new target there is deviation^2 more.
#pragma once

#include <span>

#include "dmx/record.hpp"

namespace dmx {

struct Uncertainty {
  ConstView<double> root;
  double deviation;
  double freedom;

  /// Requires that the arrays, if there are any, fit.
  static void check(const Record& record, Index terms, Index targets);
  /// Refuses a fit that had too few rows.
  static Uncertainty of(const Record& record, Index target);

  /// Half the width of an interval, where the value itself is certain.
  double least_reach(double level) const;
  /// The deviation of the value with these terms.
  double error_of(std::span<const double> terms) const;
};

/// The root of `first`^2 and the values' squares, which may overflow.
double length_of(double first, std::span<const double> values);

}  // namespace dmx
