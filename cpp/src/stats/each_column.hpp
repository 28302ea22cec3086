// A loop for the statistics that need a whole column at once.
#pragma once

#include <functional>
#include <span>

#include "base/job.hpp"
#include "dmx/stats.hpp"

namespace dmx::stats {

using ColumnTask = std::function<void(Index column, std::span<const double> numbers, const Job&)>;

/// Runs `task` on the values that are not NaN of each column that has an answer under the policy.
/// It gets its share of the threads.
void for_each_column(const Table& x, NanPolicy policy, const Job& job, const ColumnTask& task);

}  // namespace dmx::stats
