// Blockwise descriptive statistics. The moments take one pass. The quartiles are exact order
// statistics, by multi-pass selection: each pass narrows a bracket about a rank by a histogram,
// until the values inside are few or all equal.
#include "stats/blockwise.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "base/checks.hpp"
#include "exact/column_summary.hpp"
#include "stats/input.hpp"
#include "stats/position.hpp"

namespace dmx::blocks {
namespace {

// These bound the size of a partial result. A bracket of few values sends them all. The others
// share a number of bins, within limits for each.
constexpr Index few_values = 512;
constexpr Index total_bins = 1 << 17;
constexpr Index least_bins = 64;
constexpr Index most_bins = 2048;

constexpr std::array quartiles{25.0, 50.0, 75.0};

// Whole numbers in the order of the doubles.
std::uint64_t key_of(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return value < 0 ? ~bits : bits | std::uint64_t{1} << 63U;
}

// The values of a column from `lowest` to `highest` hold the one that is wanted.
struct Bracket {
  Index column;
  double lowest;
  double highest;
  Index count;
  Index rank;  // Among them.

  bool is_open() const { return lowest < highest; }
  auto range() const { return std::tuple(column, lowest, highest); }
};

// Rows of a partial result, which has one for each column of each block.
Matrix<double> rows_of(const std::vector<ColumnSummary>& columns, Index rows) {
  Matrix<double> table(std::ssize(columns), 10);
  for (Index j = 0; j < table.rows(); ++j) {
    const auto& [count, lowest, highest, scale, sum, squares] = columns[j];
    std::ranges::copy(
        std::array{static_cast<double>(j), static_cast<double>(rows), static_cast<double>(count),
                   lowest, highest, scale, sum.high, sum.low, squares.high, squares.low},
        table.row(j));
  }
  return table;
}

void narrow(const MapReduce& map_reduce, std::vector<Bracket>& brackets) {
  std::map<std::tuple<Index, double, double>, Index> places;
  std::vector<double> ranges;
  for (const Bracket& bracket : brackets) {
    if (!bracket.is_open() || !places.emplace(bracket.range(), places.size()).second) continue;
    ranges.insert(ranges.end(), {static_cast<double>(bracket.column), bracket.lowest,
                                 bracket.highest, bracket.count <= few_values ? 1.0 : 0.0});
  }
  const Index bins = std::clamp<Index>(total_bins / std::ssize(places), least_bins, most_bins);
  Record request{.kind = "ranks"};
  request.set("ranges", Array::of(std::move(ranges)));
  request.set("bins", Array::scalar(bins));
  const Record partial = map_reduce(request);
  const ConstView<double> counts = partial.matrix<double>("sum_counts");
  const ConstView<double> listed = partial.matrix<double>("list_values");
  std::vector<std::vector<double>> values(places.size());
  for (Index i = 0; i < listed.rows; ++i)
    values[std::llround(listed(i, 0))].push_back(listed(i, 1));
  for (std::vector<double>& some : values) std::ranges::sort(some);

  for (Bracket& bracket : brackets) {
    if (!bracket.is_open()) continue;
    const Index place = places[bracket.range()];
    const double found = std::accumulate(counts.row(place), counts.row(place + 1), 0.0);
    require(std::llround(found) == bracket.count,
            "the blocks have changed since they were counted");
    if (bracket.count <= few_values) {
      bracket.lowest = bracket.highest = values[place].at(bracket.rank);
      continue;
    }
    Index bin = 0;
    for (; bracket.rank >= std::llround(counts(place, bin)); ++bin) {
      bracket.rank -= std::llround(counts(place, bin));
    }
    bracket.lowest = partial.matrix<double>("min_values")(place, bin);
    bracket.highest = partial.matrix<double>("max_values")(place, bin);
    bracket.count = std::llround(counts(place, bin));
  }
}

}  // namespace

Record map_column_summaries(const MapTask& task) {
  const auto policy = static_cast<stats::NanPolicy>(task.request.scalar<Index>("nan_policy"));
  stats::check_values("X", task.X, policy, task.job);
  Record partial = empty_partial();
  partial.set("list_columns",
              Array::of(rows_of(summarise_columns(task.X, task.job), task.X.rows())));
  return partial;
}

Record map_histograms(const MapTask& task) {
  const auto all = task.request.vector<double>("ranges");
  const ConstView<double> ranges{all.data(), std::ssize(all) / 4, 4};
  const auto bins = task.request.scalar<Index>("bins");
  Matrix<double> counts(ranges.rows, bins, 0.0);
  Matrix<double> lowest(ranges.rows, bins, infinity);
  Matrix<double> highest(ranges.rows, bins, -infinity);
  std::vector<double> listed;
  ColumnTile tile;
  const Blocks parts{task.X.rows(), summary_rows};
  for (Index part = 0; part < parts.count(); ++part) {
    task.job.checkpoint();
    tile.read(task.X, parts[part], {0, task.X.cols()});
    for (Index r = 0; r < ranges.rows; ++r) {
      const double from = ranges(r, 1);
      const double to = ranges(r, 2);
      require(ranges(r, 0) < static_cast<double>(task.X.cols()),
              "the blocks differ in their columns");
      const int shift = static_cast<int>(std::bit_width((key_of(to) - key_of(from)) / bins));
      for (const double value : tile.column(std::llround(ranges(r, 0)))) {
        if (!(value >= from && value <= to)) continue;
        const auto bin = static_cast<Index>((key_of(value) - key_of(from)) >> shift);
        counts(r, bin) += 1;
        lowest(r, bin) = std::min(lowest(r, bin), value);
        highest(r, bin) = std::max(highest(r, bin), value);
        if (ranges(r, 3) != 0) listed.insert(listed.end(), {static_cast<double>(r), value});
      }
    }
  }
  Record partial = empty_partial();
  partial.set("sum_counts", Array::of(std::move(counts)));
  partial.set("min_values", Array::of(std::move(lowest)));
  partial.set("max_values", Array::of(std::move(highest)));
  partial.set(
      "list_values",
      Array::of(Matrix<double>(ConstView<double>{listed.data(), std::ssize(listed) / 2, 2})));
  return partial;
}

std::vector<stats::Description> describe(const MapReduce& map_reduce, const stats::Options& options,
                                         const Context& context) {
  const Job job(context);
  require_non_negative("ddof", options.ddof);
  Record request{.kind = "columns"};
  request.set("nan_policy", Array::scalar(static_cast<Index>(options.nan_policy)));
  const Record partial = map_reduce(request);
  require(partial.has("list_columns"), "X is empty, but needs at least one row");
  const ConstView<double> listed = partial.matrix<double>("list_columns");
  std::vector<ColumnSummary> columns;
  std::vector<Index> rows;
  for (Index i = 0; i < listed.rows; ++i) {
    const double* v = listed.row(i);
    const auto j = static_cast<std::size_t>(v[0]);
    columns.resize(std::max(columns.size(), j + 1));
    rows.resize(columns.size());
    rows[j] += std::llround(v[1]);
    columns[j].merge({std::llround(v[2]), v[3], v[4], v[5], {v[6], v[7]}, {v[8], v[9]}});
  }
  require(std::ranges::min(rows) == rows[0], "the blocks differ in their numbers of columns");

  const auto has_answer = [&](Index j) {
    return stats::has_answer(columns[j].count, rows[j], options.nan_policy);
  };
  const auto position = [&](Index j, double q) {
    return stats::percentile_position(q, static_cast<double>(columns[j].count), options.method);
  };
  std::vector<Bracket> brackets;
  for (Index j = 0; j < std::ssize(columns); ++j) {
    for (Index k = 0; k < 6 && has_answer(j); ++k) {
      const double at = position(j, quartiles[k / 2]);
      brackets.push_back({j, columns[j].lowest, columns[j].highest, columns[j].count,
                          static_cast<Index>(k % 2 == 0 ? at : std::ceil(at))});
    }
  }
  while (std::ranges::any_of(brackets, &Bracket::is_open)) narrow(map_reduce, brackets);

  std::vector<stats::Description> results;
  auto next = brackets.begin();
  for (Index j = 0; j < std::ssize(columns); ++j) {
    const ColumnSummary& sums = columns[j];
    constexpr double none = not_a_number;
    results.push_back({sums.count, rows[j] - sums.count, none, none, none, none, none, none, none});
    if (!has_answer(j)) continue;
    std::array<double, 3> found{};
    for (Index k = 0; k < 3; ++k, next += 2) {
      const double at = position(j, quartiles[k]);
      found[k] = interpolate(next[0].lowest, next[1].lowest, at - std::floor(at)).high;
    }
    results[j] = {sums.count,  rows[j] - sums.count,
                  sums.mean(), sums.deviation(options.ddof),
                  sums.lowest, found[0],
                  found[1],    found[2],
                  sums.highest};
  }
  return results;
}

}  // namespace dmx::blocks
