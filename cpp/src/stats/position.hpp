// The definitions of a sample percentile (Hyndman and Fan, 1996).
#pragma once

#include "dmx/stats.hpp"

namespace dmx::stats {

/// Where percentile q lies among n sorted values, from 0 to n - 1.
double percentile_position(double q, double n, PercentileMethod method);

}  // namespace dmx::stats
