// What the statistics require of a table and their options.
#pragma once

#include <string_view>

#include "base/job.hpp"
#include "dmx/stats.hpp"

namespace dmx::stats {

/// Requires a dense table with columns, and no NaN if the policy refuses it.
void check_values(std::string_view name, const Table& x, NanPolicy policy, const Job& job);

/// Also requires rows, and sound options.
void check_input(const Table& x, const Options& options, const Job& job);

/// Whether a column of `rows` values, `count` of them not NaN, has statistics.
inline bool has_answer(Index count, Index rows, NanPolicy policy) {
  return count > 0 && (count == rows || policy == NanPolicy::omit);
}

}  // namespace dmx::stats
