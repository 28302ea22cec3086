// The map steps of the blockwise kernel Fisher discriminant.
#pragma once

#include "map_reduce/task.hpp"

namespace dmx::blocks {

/// The `FeatureSums` of the class indicators.
Record map_fisher_sums(const MapTask& task);

/// The covariance of the leave-one-out projections, or their hits if the request has a scoring.
Record map_fisher_loo(const MapTask& task);

}  // namespace dmx::blocks
