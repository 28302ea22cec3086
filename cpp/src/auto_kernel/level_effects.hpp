// Target encoding by partial effects: an additive ridge model is backfitted (Hastie and Tibshirani,
// 1990), and a category's effects put its levels in an order. So a kernel learns that two grades
// are close, which their codes cannot tell it.
#pragma once

#include <utility>
#include <vector>

#include "auto_kernel/distinct_rows.hpp"
#include "auto_kernel/sites.hpp"

namespace dmx::auto_kernel {

/// Each of `columns` that is a category of three levels or more with a clear effect on the first
/// score, and the parameters of the lookup that gives its effects.
std::vector<std::pair<Index, std::vector<double>>> level_effects(const Matrix<double>& values,
                                                                 std::span<const Role> roles,
                                                                 RowList columns,
                                                                 const Outcomes& outcomes,
                                                                 RowList rows, const Job& job);

}  // namespace dmx::auto_kernel
