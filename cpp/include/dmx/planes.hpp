// The earlier name of `LinearModel`, and of its header.
#pragma once

#include "dmx/models.hpp"

namespace dmx {

using Planes = LinearModel;

}  // namespace dmx
