#include "stats/input.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/rows.hpp"
#include "linalg/column_tile.hpp"

namespace dmx::stats {

void check_values(std::string_view name, const Table& x, NanPolicy policy, const Job& job) {
  require_dense(name, x);
  require(x.cols() > 0, name, " has no columns");
  if (policy != NanPolicy::raise) return;
  parallel_for(job, Blocks{x.rows(), ceil_div(1 << 15, x.cols())}, Work(x.rows(), x.cols(), 8),
               [&](Range rows) {
                 Matrix<double> block(rows.count, x.cols());
                 read_block(x, rows, {0, x.cols()}, block);
                 const std::span<const double> values(block.data(), block.size());
                 if (count_numbers(values) == block.size()) return;
                 const Index at =
                     std::ranges::find_if(values, [](double value) { return std::isnan(value); }) -
                     values.begin();
                 refuse(name, " contains NaN at row ", rows.first + at / x.cols(), ", column ",
                        at % x.cols(), ", which nan_policy refuses");
               });
}

void check_input(const Table& x, const Options& options, const Job& job) {
  require_non_negative("ddof", options.ddof);
  require(x.rows() > 0, "x is empty, but needs at least one row");
  check_values("x", x, options.nan_policy, job);
}

}  // namespace dmx::stats
