#include "stats/each_column.hpp"

#include <atomic>
#include <vector>

#include "linalg/column_tile.hpp"
#include "stats/input.hpp"

namespace dmx::stats {
namespace {

Index count_all(std::span<const double> values, const Job& job) {
  std::atomic<Index> count = 0;
  parallel_for(job, Blocks{std::ssize(values), 1 << 18}, Work(values.size(), 8),
               [&](Range part) { count += count_numbers(values.subspan(part.first, part.count)); });
  return count;
}

}  // namespace

void for_each_column(const Table& x, NanPolicy policy, const Job& job, const ColumnTask& task) {
  const Index n = x.rows();
  Blocks groups = column_groups(x.cols(), job);
  // A thread copies at most 128 MiB at once, or else one column.
  constexpr Index max_copied_values = 1 << 24;
  groups.size = std::clamp<Index>(max_copied_values / n, 1, groups.size);
  const int members = team_size(job, groups.count(), Work(n + 64, x.cols(), 32));
  job.require_memory(8.0 * members * static_cast<double>(n * (groups.size + 2)),
                     "working on whole columns", "take fewer rows");
  const Job own = job.split(members);
  std::vector<ColumnTile> tiles(members);
  run_team(job, members, groups.count(), [&](Index group, int member) {
    const Range cols = groups[group];
    tiles[member].read(x, {0, n}, cols);
    Matrix<double> numbers;
    for (Index j = 0; j < cols.count; ++j) {
      std::span<const double> values = tiles[member].column(j);
      const Index count = count_all(values, own);
      if (!has_answer(count, n, policy)) continue;
      if (count < n) {
        if (numbers.size() == 0) numbers = Matrix<double>(1, n + 8);
        values = {numbers.data(), numbers.data() + copy_numbers(values, numbers.data())};
      }
      task(cols.first + j, values, own);
    }
  });
}

}  // namespace dmx::stats
