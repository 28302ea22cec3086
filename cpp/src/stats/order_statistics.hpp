// Order statistics: the values at some ranks, without sorting or moving the values.
#pragma once

#include <span>
#include <vector>

#include "base/job.hpp"
#include "dmx/types.hpp"

namespace dmx::stats {

/// `ranks` count from 0 and rise strictly. No value may be NaN.
std::vector<double> order_statistics(std::span<const double> values, std::span<const Index> ranks,
                                     const Job& job);

}  // namespace dmx::stats
