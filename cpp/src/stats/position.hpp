// The definitions of a percentile.
#pragma once

#include "dmx/stats.hpp"

namespace dmx::stats {

/// Where percentile q lies among n sorted values, from 0 to n - 1.
double percentile_position(double q, double n, PercentileMethod method);

}  // namespace dmx::stats
