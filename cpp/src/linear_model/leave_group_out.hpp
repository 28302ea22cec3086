// Closed-form leave-group-out cross-validation of ridge regression (An, Liu and Venkatesh, 2007).
#pragma once

#include <span>
#include <vector>

#include "base/groups.hpp"
#include "linear_model/problem.hpp"

namespace dmx::linear_model {

/// Adds the errors of each row when its group is left out. For each group, it returns the positions
/// of the alphas at which rounding would spoil them, and which it has not added.
std::vector<std::vector<Index>> leave_groups_out(const Problem& problem, const Groups& groups,
                                                 std::span<const double> alphas,
                                                 const LooErrors& out, const Job& job);

}  // namespace dmx::linear_model
