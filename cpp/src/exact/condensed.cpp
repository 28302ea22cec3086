#include "exact/condensed.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "exact/centred_rows.hpp"
#include "exact/pairs.hpp"
#include "linalg/normal_factor.hpp"
#include "linalg/qr.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

// By LDLT of the scatter matrix if it is well-conditioned, and else by QR of the rows.
Matrix<double> r_factor_of(const RowSource& source, Scatter& scatter, const Job& job) {
  const Index d = scatter.cols();
  Symmetric<double> gram = std::exchange(scatter.products, Symmetric<double>());
  std::vector<double> norms(d);
  for (Index j = 0; j < d; ++j) norms[j] = std::sqrt(std::max(gram(j, j), 0.0));
  for (Index i = 0; i < d; ++i) {
    for (Index j = i + 1; j < d; ++j) {
      gram(i, j) = norms[i] > 0 && norms[j] > 0 ? gram(i, j) / norms[i] / norms[j] : 0;
    }
    gram(i, i) = 1;
  }
  constexpr double max_condition = 1e5;
  if (auto factor = source.rows() > 2 * d
                        ? NormalFactor::by_ldlt(std::move(gram), max_condition, job)
                        : std::nullopt) {
    for (Index k = 0; k < d * d; ++k) factor->triangle.data()[k] *= norms[k % d];
    return std::move(factor->triangle);
  }
  std::vector<double> scales(d);
  for (Index j = 0; j < d; ++j) scales[j] = scatter.scale(j);
  const auto read = [&](Range some, Matrix<double>& scratch) -> ConstView<double> {
    if (scratch.rows() != some.count) scratch = Matrix<double>(some.count, d);
    source.read(some, scratch);
    for (Index i = 0; i < some.count; ++i) {
      const double root = std::sqrt(source.weight(some.first + i));
      double* const row = scratch.row(i);
      for (Index j = 0; j < d; ++j) row[j] = scatter.means[j].offset_of(row[j] * scales[j]) * root;
    }
    return scratch;
  };
  return triangle_of({source.rows(), d, read}, job);
}

}  // namespace

Condensed Condensed::of(const WeightedRows& rows, ConstView<double> targets, bool with_triangle,
                        const Job& job) {
  Condensed result;
  result.rows = rows.count();
  result.weight_exponent = rows.weight_exponent;
  Scatter& columns = result.columns;
  const Index d = rows.cols();
  if (with_triangle) {
    columns = Scatter::of(rows.source(targets), job);
    for (Index j = 0; j < d; ++j) {
      if (!std::isfinite(columns.squares[j].high)) check_table("X", rows.table, job);
    }
    result.triangle = r_factor_of(rows.source(targets), columns, job);
  } else {
    const GroupMoments moments = GroupMoments::of("X", rows, {}, 1, job);
    columns.weight = moments.weights[0];
    std::vector<double> factors;
    for (Index j = 0; j < d; ++j) {
      const DoubleDouble mean{moments.centred.centres(0, j), moments.centred.centre_errors(0, j)};
      const double size =
          std::max(std::abs(mean.high), std::sqrt(moments.squares(0, j) / columns.weight));
      columns.means.push_back(mean);
      columns.squares.push_back({moments.squares(0, j)});
      columns.largest.push_back(size / moments.centred.scales[j]);
      factors.push_back(size > 0 ? columns.scale(j) / moments.centred.scales[j] : 1);
    }
    result.convert(factors, 1);
  }
  const ColumnRounding rounding(rows);
  for (Index j = 0; j < d; ++j) {
    result.values.push_back(rounding.values(j, result.mean(j), result.deviation(j)));
  }
  return result;
}

double Condensed::deviation(Index j) const {
  return std::sqrt(std::max(columns.squares[j].high, 0.0) / columns.weight) / columns.scale(j);
}

void Condensed::convert(std::span<const double> factors, double root_of_weight) {
  columns.weight = columns.weight * root_of_weight * root_of_weight;
  for (Index j = 0; j < columns.cols(); ++j) {
    const double both = factors[j] * root_of_weight;
    columns.means[j] = columns.means[j].times_power_of_two(factors[j]);
    columns.squares[j] = columns.squares[j].times_power_of_two(both).times_power_of_two(both);
    for (Index i = 0; i < triangle.rows() && both != 1; ++i) triangle(i, j) *= both;
  }
}

void Condensed::widen(const Condensed& other) {
  require(other.features() == features(), "X has ", other.features(),
          " columns, but the rows before it had ", features());
  require(other.columns.cols() == columns.cols(), "y has ", other.columns.cols() - features(),
          " targets, but the rows before it had ", columns.cols() - features());
  require(other.triangle.rows() == triangle.rows(),
          "the rows before these were summed up for another kind of fit: start again");
  std::vector<double> factors(columns.cols());
  for (Index j = 0; j < columns.cols(); ++j) {
    const double before = columns.scale(j);
    columns.largest[j] = std::max(columns.largest[j], other.columns.largest[j]);
    factors[j] = columns.scale(j) / before;
  }
  const int exponent = std::max(weight_exponent, other.weight_exponent);
  convert(factors, std::ldexp(1.0, (std::exchange(weight_exponent, exponent) - exponent) / 2));
}

// The pairwise update of Chan, Golub and LeVeque (1979). The R factors are stacked and factored
// again, with the difference of the means as one more row.
void Condensed::merge(Condensed other, const Job& job) {
  widen(other);
  other.widen(*this);
  const Index d = columns.cols();
  const double total = columns.weight + other.columns.weight;
  const double share = columns.weight * other.columns.weight / total;
  Matrix<double> steps(1, d);
  for (Index j = 0; j < d; ++j) {
    const DoubleDouble step = other.columns.means[j] - columns.means[j];
    steps(0, j) = step.high * std::sqrt(share);
    columns.squares[j] = columns.squares[j] + other.columns.squares[j] + step * step * share;
    columns.means[j] = columns.means[j] + step * other.columns.weight / total;
  }
  if (triangle.size() > 0) {
    if (other.rows > 1) absorb_rows(triangle, other.triangle, job);
    absorb_rows(triangle, steps, job);
  }
  for (Index j = 0; j < features(); ++j) values[j].merge(other.values[j]);
  columns.weight = total;
  rows += other.rows;
}

void store(const CondensedGroups& groups, Record& record) {
  if (groups.empty()) return;
  const Condensed& any = groups.begin()->second;
  const Index count = std::ssize(groups);
  const Index d = any.columns.cols();
  std::vector<int> labels;
  std::vector<Index> rows;
  std::vector<int> exponents;
  std::vector<double> weights;
  std::vector<DoubleDouble> means;
  std::vector<DoubleDouble> squares;
  Matrix<double> largest(count, d);
  Matrix<double> triangles(count * any.triangle.rows(), d);
  Matrix<double> values(count * any.features(), 4);
  for (const auto& [label, group] : groups) {
    const Index g = std::ssize(labels);
    labels.push_back(label);
    rows.push_back(group.rows);
    exponents.push_back(group.weight_exponent);
    weights.push_back(group.columns.weight);
    means.insert(means.end(), group.columns.means.begin(), group.columns.means.end());
    squares.insert(squares.end(), group.columns.squares.begin(), group.columns.squares.end());
    std::ranges::copy(group.columns.largest, largest.row(g));
    std::copy_n(group.triangle.data(), group.triangle.size(),
                triangles.row(g * any.triangle.rows()));
    for (Index j = 0; j < group.features(); ++j) {
      const auto [lowest, highest, exceeds_float, fills_float] = group.values[j];
      std::ranges::copy(std::array{lowest, highest, exceeds_float ? 1.0 : 0, fills_float ? 1.0 : 0},
                        values.row(g * group.features() + j));
    }
  }
  record.set("labels", Array::of(std::move(labels)));
  record.set("rows", Array::of(std::move(rows)));
  record.set("weight_exponents", Array::of(std::move(exponents)));
  record.set("weights", Array::of(std::move(weights)));
  record.set("means", array_of(means));
  record.set("squares", array_of(squares));
  record.set("largest", Array::of(std::move(largest)));
  record.set("triangles", Array::of(std::move(triangles)));
  record.set("values", Array::of(std::move(values)));
}

CondensedGroups condensed_in(const Record& record) {
  if (!record.has("labels")) return {};
  const auto labels = record.vector<int>("labels");
  const Index count = std::ssize(labels);
  const ConstView<double> largest = record.matrix<double>("largest");
  const ConstView<double> triangles = record.matrix<double>("triangles");
  const ConstView<double> values = record.matrix<double>("values");
  const Index d = largest.cols;
  if (count == 0 || largest.rows != count) record.reject("largest", "has the wrong shape");
  const Index features = std::clamp<Index>(values.rows / count, 1, std::max<Index>(d, 1));
  if (d < 1) record.reject("largest", "is empty");
  record.require_shape<double>("values", count * features, 4);
  record.require_shape<double>("triangles", triangles.rows > 0 ? count * d : 0, d);
  record.require_shape<Index>("rows", count, 1);
  record.require_shape<int>("weight_exponents", count, 1);
  record.require_shape<double>("weights", count, 1);
  const std::vector<DoubleDouble> means = pairs_in(record, "means", count * d);
  const std::vector<DoubleDouble> squares = pairs_in(record, "squares", count * d);

  CondensedGroups groups;
  for (Index g = 0; g < count; ++g) {
    if (groups.contains(labels[g])) record.reject("labels", "names a class twice");
    Condensed& group = groups[labels[g]];
    group.rows = record.vector<Index>("rows")[g];
    group.weight_exponent = record.vector<int>("weight_exponents")[g];
    group.columns = {record.vector<double>("weights")[g],
                     {largest.row(g), largest.row(g + 1)},
                     {means.begin() + g * d, means.begin() + (g + 1) * d},
                     Symmetric<double>(),
                     {squares.begin() + g * d, squares.begin() + (g + 1) * d}};
    if (group.rows < 1 || group.rows > Index{1} << 40 || !(group.columns.weight > 0) ||
        group.weight_exponent < -2000 || group.weight_exponent > 2000) {
      record.reject("weights", "or their counts are out of range");
    }
    if (triangles.rows > 0) group.triangle = Matrix<double>(triangles.middle_rows(g * d, d));
    for (Index j = g * features; j < (g + 1) * features; ++j) {
      group.values.push_back({values(j, 0), values(j, 1), values(j, 2) != 0, values(j, 3) != 0});
    }
  }
  return groups;
}

}  // namespace dmx
