// The map step of blockwise k-means.
#pragma once

#include "map_reduce/task.hpp"

namespace dmx::blocks {

/// Assigns the rows to the request's centres, sums them by cluster, and may draw some by distance.
Record map_assign(const MapTask& task);

}  // namespace dmx::blocks
