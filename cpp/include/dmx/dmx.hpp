// All of dmx, except the adapter in dmx/eigen.hpp.
#pragma once

#include "dmx/build_info.hpp"
#include "dmx/checks.hpp"
#include "dmx/cluster.hpp"
#include "dmx/context.hpp"
#include "dmx/discriminant.hpp"
#include "dmx/kernel_ridge.hpp"
#include "dmx/kernels.hpp"
#include "dmx/manifolds.hpp"
#include "dmx/metrics.hpp"
#include "dmx/models.hpp"
#include "dmx/prototypes.hpp"
#include "dmx/record.hpp"
#include "dmx/search.hpp"
#include "dmx/svm.hpp"
#include "dmx/types.hpp"
