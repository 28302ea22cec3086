// Loops over threads. The data fix the tasks, so any thread count gives the same bits.
#pragma once

#include <algorithm>
#include <functional>

#include "base/job.hpp"
#include "dmx/types.hpp"

namespace dmx {

constexpr Index ceil_div(Index value, Index divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr Index round_up(Index value, Index multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// An odd number of cache lines of `line` values, so that rows fall in different cache sets.
constexpr Index odd_stride(Index count, Index line = 8) {
  return (ceil_div(count, line) | 1) * line;
}

/// Positions `first` up to `first + count`.
struct Range {
  Index first = 0;
  Index count = 0;

  Index end() const { return first + count; }
};

/// Positions 0 up to `total`, cut into blocks of `size`.
struct Blocks {
  Index total;
  Index size;

  Index count() const { return ceil_div(total, size); }
  Range operator[](Index block) const {
    return {block * size, std::min(size, total - block * size)};
  }
};

/// A rough count of the arithmetic operations in a loop, which decides whether threads pay. It is
/// the product of the loop's extents and an estimate of the operations for each element.
struct Work {
  double operations;

  template <class... Factors>
  explicit Work(Factors... factors) : operations((static_cast<double>(factors) * ...)) {}
};

/// How many threads are worth starting for `tasks` tasks.
int team_size(const Job& job, Index tasks, Work work);

/// Runs `body(task, member)` for each task, on the calling thread and `members - 1` more that end
/// with the call. Tasks start in order. Of several failures, the earliest task's is rethrown.
void run_team(const Job& job, int members, Index tasks,
              const std::function<void(Index, int)>& body);

/// Runs `body(task)` for each task.
template <class Body>
void parallel_for(const Job& job, Index tasks, Work work, Body&& body) {
  run_team(job, team_size(job, tasks, work), tasks, [&body](Index task, int) { body(task); });
}

/// Runs `body(range)` for each block.
template <class Body>
void parallel_for(const Job& job, Blocks blocks, Work work, Body&& body) {
  parallel_for(job, blocks.count(), work, [&](Index block) { body(blocks[block]); });
}

}  // namespace dmx
