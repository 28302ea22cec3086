#include "discriminant/class_means.hpp"

#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "base/checks.hpp"

namespace dmx {
namespace {

Classes classes_of(Labels y, const WeightedRows& rows, const Job& job) {
  Sample sample{rows.picked.empty() ? sequence(rows.count()) : rows.picked, rows.weights};
  sample.weights.resize(rows.count(), 1);
  Classes classes = Classes::of(y, rows.table.rows(), sample);
  job.require_memory(64 * static_cast<double>(classes.size()) * static_cast<double>(rows.cols()),
                     message("holding the means of ", classes.size(), " classes"),
                     "take fewer columns");
  return classes;
}

}  // namespace

ClassMeans::ClassMeans(const Table& X, Labels y, Weights weights, const Job& job)
    : rows(WeightedRows::of(X, weights, job)),
      classes(classes_of(y, rows, job)),
      moments(GroupMoments::of("X", rows, classes.of_row, count(), job)),
      rounding(rows),
      centre(cols()),
      offsets(count(), cols()) {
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

double ClassMeans::deviation(Index j) const {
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

Matrix<double> ClassMeans::in_users_units(Matrix<double> planes) const {
  for (Index k = 0; k < planes.rows(); ++k) {
    for (Index j = 0; j < cols(); ++j) {
      planes(k, j) = planes(k, j) * moments.centred.factors[j] * moments.centred.scales[j];
      require(std::isfinite(planes(k, j)), "the coefficient of column ", j,
              " overflows double precision: rescale it");
    }
  }
  return planes;
}

Record ClassMeans::record(Matrix<double> planes, std::vector<double> levels) const {
  const CentredRows& centred = moments.centred;
  planes = in_users_units(std::move(planes));
  std::vector<double> origin(cols());
  Matrix<double> means(count(), cols());
  std::vector<double> intercepts = levels;
  for (Index j = 0; j < cols(); ++j) {
    origin[j] = centre[j] / centred.scales[j];
    for (Index c = 0; c < count(); ++c) means(c, j) = centred.centres(c, j) / centred.scales[j];
    for (Index k = 0; k < planes.rows(); ++k) intercepts[k] -= planes(k, j) * origin[j];
  }
  Record record{.kind = std::string(LinearClassifier::kind)};
  record.set("n_features", Array::scalar(cols()));
  record.set("classes", Array::of(classes.labels));
  record.set("means", Array::of(std::move(means)));
  record.set("centre", Array::of(std::move(origin)));
  record.set("coefficients", Array::of(std::move(planes)));
  record.set("offsets", Array::of(std::move(levels)));
  record.set("intercepts", Array::of(std::move(intercepts)));
  return record;
}

}  // namespace dmx
