#include "models/frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/checks.hpp"
#include "base/columns.hpp"
#include "base/parallel.hpp"
#include "linalg/simd.hpp"

namespace dmx {

Frame::Frame(std::vector<double> centre, std::span<const double> scale, double reach)
    : origin(std::move(centre)),
      unit(reach > 0 ? std::exp2(std::logb(std::max(reach, std::numeric_limits<double>::min())))
                     : 1),
      factors(origin.size()) {
  for (Index j = 0; j < features(); ++j) {
    factors[j] = 1 / (scale.empty() ? unit : unit * scale[j]);
    require(factors[j] > 0 && std::isfinite(factors[j]),
            "the spread of X is beyond double precision: rescale the columns");
  }
}

double Frame::squared_distance(const double* a, const double* b) const {
  simd::Vector<double> sum{};
  simd::for_each_vector<double>(features(), [&](auto get, auto) {
    const auto difference = (get(a) - get(b)) * get(factors.data());
    sum += difference * difference;
  });
  return simd::sum(sum);
}

std::vector<double> origin_of(const Table& table, RowList rows) {
  if (table.is_sparse()) return std::vector<double>(table.cols());
  if (!rows.empty()) return middle_point(table, rows);
  std::vector<Index> spaced(std::min<Index>(table.rows(), 63));
  for (Index i = 0; i < std::ssize(spaced); ++i) spaced[i] = i * table.rows() / std::ssize(spaced);
  return middle_point(table, spaced);
}

double reach_of(const Table& table, RowList rows, std::span<const double> origin,
                std::span<const double> scale, const Job& job) {
  const Blocks blocks{rows.empty() ? table.rows() : std::ssize(rows),
                      ceil_div(1 << 18, row_cost(table))};
  const int members = team_size(job, blocks.count(), Work(blocks.total, row_cost(table) + 4, 16));
  std::vector<std::vector<double>> scratch(members);
  run_team(job, members, blocks.count(), [&](Index block, int member) {
    std::vector<double>& farthest = scratch[member];
    farthest.resize(table.cols());
    table.visit([&](const auto& view) {
      for (Index i = blocks[block].first; i < blocks[block].end(); ++i) {
        for_each_entry(view, rows.empty() ? i : rows[i], [&](Index j, double value) {
          farthest[j] = simd::max(farthest[j], std::abs(value - origin[j]));
        });
      }
    });
  });
  double reach = 0;
  for (const std::vector<double>& farthest : scratch) {
    for (Index j = 0; j < std::ssize(farthest); ++j) {
      reach = std::max(reach, scale.empty() ? farthest[j] : farthest[j] / scale[j]);
    }
  }
  return reach;
}

}  // namespace dmx
