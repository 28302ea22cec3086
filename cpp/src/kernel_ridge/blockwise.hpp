// The map step of blockwise kernel ridge regression.
#pragma once

#include "map_reduce/task.hpp"

namespace dmx::blocks {

/// The `FeatureSums` of the shifted targets.
Record map_ridge_sums(const MapTask& task);

}  // namespace dmx::blocks
