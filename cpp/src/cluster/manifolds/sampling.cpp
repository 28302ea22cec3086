#include "cluster/manifolds/sampling.hpp"

#include <algorithm>
#include <utility>

#include "cluster/manifolds/spread.hpp"

namespace dmx::cluster {
namespace {

// The step between a column's values, if most are that far from the next and shared by several
// points. A column with only a few values names groups, and has none.
double rounding_step(std::vector<double> values, Index least_rows) {
  std::ranges::sort(values);
  std::vector<double> steps;
  Index fullest = 0;
  Index shared = 0;
  for (auto first = values.begin(); first != values.end();) {
    const auto next = std::find_if(first, values.end(), [&](double v) { return v != *first; });
    if (next != values.end()) steps.push_back(*next - *first);
    fullest = std::max<Index>(fullest, next - first);
    shared += static_cast<Index>(next - first > 1);
    first = next;
  }
  const Index count = std::ssize(steps);
  if (count < 6 || 2 * fullest < least_rows || 2 * shared < count) return 0;
  const double step = ranked(steps, count / 2);
  return step < 1.01 * std::ranges::min(steps) ? step : 0;
}

}  // namespace

DistinctSample DistinctSample::draw(Cloud cloud, Index size, Random& random) {
  std::vector<Index> rows = sequence(cloud.cols);
  for (Index i = 0; i < size; ++i) std::swap(rows[i], rows[i + random.below(cloud.cols - i)]);
  rows.resize(size);

  const Matrix<double> drawn(pick_points(cloud, rows).view().transposed());
  const auto before = [&](Index a, Index b) {
    return std::lexicographical_compare(drawn.row(a), drawn.row(a + 1), drawn.row(b),
                                        drawn.row(b + 1));
  };
  std::vector<Index> order = sequence(size);
  std::ranges::stable_sort(order, before);
  std::vector<Index> repeats(size);
  for (Index k = 0, first = order[0]; k < size; ++k) {
    if (before(first, order[k])) first = order[k];
    ++repeats[first];
  }
  std::vector<Index> kept = sequence(size);
  std::erase_if(kept, [&](Index i) { return repeats[i] == 0; });
  return {pick_points(cloud, pick(rows, kept)), pick(repeats, kept)};
}

std::optional<Matrix<double>> undo_rounding(Cloud points, Index least_rows, Random& random) {
  // Enough points to show a value that the smallest cluster could share.
  const Index shown = std::min(points.cols, std::max<Index>(256, 16 * points.cols / least_rows));
  std::optional<Matrix<double>> spread;
  for (Index j = 0; j < points.rows; ++j) {
    const double step =
        rounding_step({points.row(j), points.row(j) + shown}, least_rows * shown / points.cols);
    if (step == 0) continue;
    if (!spread) spread.emplace(points);
    for (Index i = 0; i < points.cols; ++i) (*spread)(j, i) += step * (random.uniform() - 0.5);
  }
  return spread;
}

}  // namespace dmx::cluster
