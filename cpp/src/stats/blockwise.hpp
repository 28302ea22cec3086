// The map steps of blockwise descriptive statistics.
#pragma once

#include "map_reduce/task.hpp"

namespace dmx::blocks {

Record map_column_summaries(const MapTask& task);

/// A histogram of each of the request's ranges, and the values in those that hold few.
Record map_histograms(const MapTask& task);

}  // namespace dmx::blocks
