#include "discriminant/class_means.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "base/checks.hpp"

namespace dmx {
namespace {

// Estimated memory for each class and column: eight doubles of moments and coefficients.
constexpr double bytes_per_mean = 64;

Classes classes_of(Labels y, const WeightedRows& rows, const Job& job) {
  WeightedSubset subset{rows.picked.empty() ? sequence(rows.count()) : rows.picked, rows.weights};
  subset.weights.resize(rows.count(), 1);
  Classes classes = Classes::of(y, rows.table.rows(), subset);
  job.require_memory(
      bytes_per_mean * static_cast<double>(classes.size()) * static_cast<double>(rows.cols()),
      message("holding the means of ", classes.size(), " classes"), "take fewer columns");
  return classes;
}

// It first brings the classes to the same units.
Matrix<double> stacked_triangles(CondensedGroups& groups) {
  require(groups.size() >= 2, "y has only one class, but a classifier needs at least two");
  Condensed& first = groups.begin()->second;
  for (const auto& [label, group] : groups) first.widen(group);
  const Index height = first.triangle.rows();
  Matrix<double> stacked(std::ssize(groups) * height, first.features());
  double* next = stacked.data();
  for (auto& [label, group] : groups) {
    require(group.columns.cols() == group.features(), "these rows have targets, and not classes");
    group.widen(first);
    next = std::copy_n(group.triangle.data(), group.triangle.size(), next);
  }
  return stacked;
}

Classes classes_of(const CondensedGroups& groups) {
  Classes classes;
  for (const auto& [label, group] : groups) {
    classes.of_row.insert(classes.of_row.end(), group.triangle.rows(), classes.size());
    classes.labels.push_back(label);
    classes.weights.push_back(group.columns.weight);
  }
  return classes;
}

GroupMoments moments_of(const CondensedGroups& groups, const WeightedRows& rows,
                        std::span<const int> of_row) {
  const Index count = std::ssize(groups);
  const Index d = rows.cols();
  GroupMoments moments{
      {rows, of_row, std::vector<double>(d), {count, d}, {count, d}, std::vector(d, 1.0), {}, true},
      {},
      {count, d}};
  for (const auto& [label, group] : groups) {
    const Index c = std::ssize(moments.weights);
    moments.weights.push_back(group.columns.weight);
    for (Index j = 0; j < d; ++j) {
      moments.centred.scales[j] = group.columns.scale(j);
      moments.centred.centres(c, j) = group.columns.means[j].high;
      moments.centred.centre_errors(c, j) = group.columns.means[j].low;
      moments.squares(c, j) = std::max(group.columns.squares[j].high, 0.0);
    }
  }
  return moments;
}

std::vector<ColumnValues> values_of(const CondensedGroups& groups) {
  std::vector<ColumnValues> values(groups.begin()->second.features());
  for (const auto& [label, group] : groups) {
    for (std::size_t j = 0; j < values.size(); ++j) values[j].merge(group.values[j]);
  }
  return values;
}

}  // namespace

ClassMeans::ClassMeans(const Table& X, Labels y, Weights weights, const Job& job)
    : rows(WeightedRows::of(X, weights, job)),
      classes(classes_of(y, rows, job)),
      moments(GroupMoments::of("X", rows, classes.of_row, count(), job)),
      rounding(rows),
      centre(cols()),
      offsets(count(), cols()) {
  find_centre();
}

ClassMeans::ClassMeans(CondensedGroups groups)
    : triangles(stacked_triangles(groups)),
      rows{.table = triangles, .weight_exponent = groups.begin()->second.weight_exponent},
      classes(classes_of(groups)),
      moments(moments_of(groups, rows, classes.of_row)),
      rounding(values_of(groups)),
      centre(cols()),
      offsets(count(), cols()) {
  find_centre();
}

void ClassMeans::find_centre() {
  const CentredRows& centred = moments.centred;
  const double total = total_weight();
  for (Index j = 0; j < cols(); ++j) {
    double step = 0;
    for (Index c = 0; c < count(); ++c)
      step += moments.weights[c] / total * (centred.centres(c, j) - centred.centres(0, j));
    centre[j] = centred.centres(0, j) + step;
    for (Index c = 0; c < count(); ++c)
      offsets(c, j) = (centred.centres(c, j) - centre[j]) + centred.centre_errors(c, j);
  }
}

double ClassMeans::total_weight() const {
  return std::accumulate(moments.weights.begin(), moments.weights.end(), 0.0);
}

double ClassMeans::standard_deviation(Index j) const {
  double squares = 0;
  for (Index c = 0; c < count(); ++c)
    squares += moments.squares(c, j) + moments.weights[c] * offsets(c, j) * offsets(c, j);
  const double found = std::sqrt(squares / total_weight());
  return rounding.is_level(j, centre[j], found) ? 0 : found;
}

void ClassMeans::rescale(std::span<const double> factors) {
  moments.centred.factors.assign(factors.begin(), factors.end());
  for (Index c = 0; c < count(); ++c) {
    for (Index j = 0; j < cols(); ++j) {
      offsets(c, j) *= factors[j];
      moments.squares(c, j) = moments.squares(c, j) * factors[j] * factors[j];
    }
  }
}

Matrix<double> ClassMeans::in_users_units(Matrix<double> coefficients) const {
  for (Index k = 0; k < coefficients.rows(); ++k) {
    for (Index j = 0; j < cols(); ++j) {
      coefficients(k, j) =
          coefficients(k, j) * moments.centred.factors[j] * moments.centred.scales[j];
      require(std::isfinite(coefficients(k, j)), "the coefficient of column ", j,
              " overflows double precision: rescale it");
    }
  }
  return coefficients;
}

Record ClassMeans::record(Matrix<double> coefficients, std::vector<double> biases) const {
  const CentredRows& centred = moments.centred;
  coefficients = in_users_units(std::move(coefficients));
  std::vector<double> origin(cols());
  Matrix<double> means(count(), cols());
  std::vector<double> intercepts = biases;
  for (Index j = 0; j < cols(); ++j) {
    origin[j] = centre[j] / centred.scales[j];
    for (Index c = 0; c < count(); ++c) means(c, j) = centred.centres(c, j) / centred.scales[j];
    for (Index k = 0; k < coefficients.rows(); ++k) intercepts[k] -= coefficients(k, j) * origin[j];
  }
  Record record{.kind = std::string(LinearClassifier::kind)};
  record.set("n_features", Array::scalar(cols()));
  record.set("classes", Array::of(classes.labels));
  record.set("means", Array::of(std::move(means)));
  record.set("centre", Array::of(std::move(origin)));
  record.set("coefficients", Array::of(std::move(coefficients)));
  record.set("offsets", Array::of(std::move(biases)));
  record.set("intercepts", Array::of(std::move(intercepts)));
  return record;
}

}  // namespace dmx
