// Nonlinear least squares of y on amplitude exp(rate t) by variable projection, with no starting
// guess.
#pragma once

#include <optional>
#include <span>

#include "base/job.hpp"

namespace dmx::curves {

/// t is from about -1 to 1 and not constant. y and the weights are far from overflow.
struct Observations {
  std::span<const double> t;
  std::span<const double> y;
  std::span<const double> weights;
};

/// amplitude exp(rate (t - top)), where `top` is the end of t at which the curve is largest.
struct Exponential {
  double amplitude;
  double rate;
  double top;
};

/// Gives nothing if the fit only improves as the rate grows without end.
std::optional<Exponential> fit_by_variable_projection(const Observations& data, const Job& job);

}  // namespace dmx::curves
