// The check that every fit and prediction makes of its table, for callers that want it sooner.
#pragma once

#include "dmx/context.hpp"
#include "dmx/types.hpp"

namespace dmx {

/// Throws `std::invalid_argument` if X is empty or malformed, or at its first NaN or infinity.
void check_table(const Table& X, const Context& context = {});

}  // namespace dmx
