// A small quadratic program with bounds, by cyclic coordinate descent (Hildreth, 1957).
#pragma once

#include <span>
#include <vector>

#include "dmx/types.hpp"

namespace dmx {

/// Minimises g'x + x'Hx / 2 between the bounds, which must admit 0. H is positive definite.
std::vector<double> solve_box_qp(ConstView<double> hessian, std::span<const double> gradient,
                                 std::span<const double> lower, std::span<const double> upper);

}  // namespace dmx
