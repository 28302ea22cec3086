#include "base/weighted_subset.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/checks.hpp"
#include "base/random.hpp"

namespace dmx {

WeightedSubset WeightedSubset::of(Index table_rows, Weights weights) {
  check_weights(weights, table_rows);
  if (weights.empty()) return {sequence(table_rows), std::vector<double>(table_rows, 1.0)};
  WeightedSubset subset;
  for (Index i = 0; i < table_rows; ++i) {
    if (weights[i] == 0) continue;
    subset.rows.push_back(i);
    subset.weights.push_back(weights[i]);
  }
  return subset;
}

double WeightedSubset::total_weight() const {
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

Matrix<double> WeightedSubset::scatter(ConstView<double> values, Index table_rows,
                                       double filler) const {
  Matrix<double> spread(table_rows, values.cols, filler);
  for (Index i = 0; i < size(); ++i) read_row(values, i, spread.row(rows[i]));
  return spread;
}

Classes Classes::of(Labels y, Index table_rows, const WeightedSubset& subset) {
  require_length("y", std::ssize(y), table_rows);
  Classes classes;
  classes.labels = pick(y, subset.rows);
  std::ranges::sort(classes.labels);
  classes.labels.erase(std::unique(classes.labels.begin(), classes.labels.end()),
                       classes.labels.end());
  require(classes.size() >= 2, "y has only one class",
          subset.size() < table_rows ? " among the rows of positive weight" : "",
          ", but a classifier needs at least two");
  classes.weights.assign(classes.size(), 0.0);
  for (Index i = 0; i < subset.size(); ++i) {
    const auto found = std::ranges::lower_bound(classes.labels, y[subset.rows[i]]);
    classes.of_row.push_back(static_cast<int>(found - classes.labels.begin()));
    classes.weights[classes.of_row.back()] += subset.weights[i];
  }
  return classes;
}

std::vector<std::vector<Index>> Classes::members() const {
  std::vector<std::vector<Index>> groups(size());
  for (Index i = 0; i < std::ssize(of_row); ++i) groups[of_row[i]].push_back(i);
  return groups;
}

std::vector<Index> stratified_draw(const std::vector<std::vector<Index>>& groups, Index count,
                                   std::uint64_t seed) {
  // Each group is shuffled and spread evenly from 0 to 1, so a cut at any level keeps the shares.
  Random random(seed);
  std::vector<std::pair<double, Index>> ranked;
  for (std::vector<Index> group : groups) {
    random.shuffle(group);
    for (Index i = 0; i < std::ssize(group); ++i) {
      const auto rank = static_cast<double>(i);
      const double level = i < 2 ? rank - 2 : (rank + 0.5) / static_cast<double>(group.size());
      ranked.emplace_back(level, group[i]);
    }
  }
  std::ranges::sort(ranked);
  std::vector<Index> drawn(std::min<Index>(count, std::ssize(ranked)));
  for (Index i = 0; i < std::ssize(drawn); ++i) drawn[i] = ranked[i].second;
  std::ranges::sort(drawn);
  return drawn;
}

}  // namespace dmx
