// The variable t in which a curve is held: -1 to 1 over the range of its fit.
//
// A polynomial is a sum of Chebyshev polynomials in t, times x / `unit` if it has no intercept.
// The other curves are amplitude exp(c0 + c1 t), where a power law takes t from log x.
#pragma once

#include <cmath>

#include "dmx/curves.hpp"

namespace dmx {

struct CurveFrame {
  Curve::Family family;
  double centre;
  double scale;

  /// log(x / centre) keeps its digits near the centre this way.
  double offset(double x) const {
    if (family != Curve::Family::power) return x - centre;
    const double ratio = x / centre;
    if (ratio > 0.5 && ratio < 2) return std::log1p((x - centre) / centre);
    return std::isnormal(ratio) ? std::log(ratio) : std::log(x) - std::log(centre);
  }

  double operator()(double x) const { return offset(x) / scale; }
};

}  // namespace dmx
