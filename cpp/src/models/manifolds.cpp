#include "dmx/manifolds.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "base/header.hpp"
#include "models/flat.hpp"
#include "models/input.hpp"

namespace dmx {
namespace {

template <class T>
std::vector<T> row_of(const Record& record, std::string_view name, Index row) {
  const ConstView<T> values = record.matrix<T>(name);
  return {values.row(row), values.row(row + 1)};
}

std::vector<Flat> flats_of(const Manifolds& model) {
  const Record& record = model.record();
  const Index axes = record.matrix<double>("variances").cols;
  std::vector<Flat> flats;
  flats.reserve(model.size());
  for (Index c = 0; c < model.size(); ++c) {
    flats.push_back({row_of<double>(record, "origins", c),
                     Matrix<double>(record.matrix<double>("axes").middle_rows(c * axes, axes)),
                     row_of<double>(record, "variances", c), record.vector<Index>("dimensions")[c],
                     record.vector<double>("thresholds")[c], record.vector<double>("noise")[c],
                     record.vector<double>("penalties")[c]});
  }
  return flats;
}

void check_rows(const Manifolds& model, const Table& X, Index outputs, const Job& job) {
  require_features(X, model.features(), false);
  require_dense("X", X);
  check_prediction(X, outputs, job);
}

// Calls `visit(flats, cloud, first_row)` for blocks of X.
template <class Visit>
void for_each_block(const Manifolds& model, const Table& X, const Job& job, Visit visit) {
  const Record& record = model.record();
  const std::vector<Flat> flats = flats_of(model);
  const Work work(X.rows(), X.cols() + 4, 2 * record.matrix<double>("axes").rows + 32);
  Stage stage(job, "measuring the distances to the manifolds", static_cast<double>(X.rows()));
  parallel_for(job, cloud_blocks(X.rows(), X.cols()), work, [&](Range rows) {
    Matrix<double> cloud(X.cols(), rows.count);
    load_cloud(X, rows, record.vector<double>("centre"), record.vector<double>("factors"), cloud);
    visit(flats, cloud, rows.first);
    stage.advance(static_cast<double>(rows.count));
  });
}

}  // namespace

Record manifolds_record(const Frame& frame, std::span<const Flat> flats) {
  const Index axes = flats.empty() ? 0 : flats[0].axes.rows();
  const Index count = std::ssize(flats);
  Matrix<double> origins(count, frame.features());
  Matrix<double> directions(count * axes, frame.features());
  Matrix<double> variances(count, axes);
  for (Index c = 0; c < count; ++c) {
    std::ranges::copy(flats[c].origin, origins.row(c));
    std::copy_n(flats[c].axes.data(), flats[c].axes.size(), directions.row(c * axes));
    std::ranges::copy(flats[c].variances, variances.row(c));
  }
  const auto column = [&]<class T>(T Flat::* field) {
    std::vector<T> values(count);
    std::ranges::transform(flats, values.begin(), field);
    return Array::of(std::move(values));
  };
  Record record{.kind = std::string(Manifolds::kind)};
  record.set("n_features", Array::scalar(frame.features()));
  record.set("centre", Array::of(frame.origin));
  record.set("factors", Array::of(frame.factors));
  record.set("unit", Array::scalar(frame.unit));
  record.set("origins", Array::of(std::move(origins)));
  record.set("axes", Array::of(std::move(directions)));
  record.set("variances", Array::of(std::move(variances)));
  record.set("dimensions", column(&Flat::dimension));
  record.set("thresholds", column(&Flat::threshold));
  record.set("noise", column(&Flat::noise));
  record.set("penalties", column(&Flat::penalty));
  return record;
}

Manifolds::Manifolds(Record record) : record_(checked_header(std::move(record), kind)) {
  const Index axes = record_.matrix<double>("variances").cols;
  if (features() < 1) record_.reject("n_features", "must be positive");
  if (axes > highest_dimension) record_.reject("variances", "has too many columns");
  for (const Index dimension : record_.vector<Index>("dimensions")) {
    if (dimension < 0 || dimension > axes) record_.reject("dimensions", "is out of range");
  }
  record_.require_shape<double>("unit", 1, 1);
  for (const std::string_view name : {"centre", "factors"}) {
    record_.require_shape<double>(name, features(), 1);
  }
  record_.require_shape<double>("origins", size(), features());
  record_.require_shape<double>("axes", size() * axes, features());
  record_.require_shape<double>("variances", size(), axes);
  for (const std::string_view name : {"thresholds", "noise", "penalties", "bin_widths", "cuts"}) {
    record_.require_shape<double>(name, size(), 1);
  }
  record_.require_shape<Index>("sizes", size(), 1);
  record_.require_shape<Index>("histograms", size(), record_.matrix<Index>("histograms").cols);
}

std::vector<Manifold> Manifolds::manifolds() const {
  const auto unit = record_.scalar<double>("unit");
  const std::span<const double> centre = record_.vector<double>("centre");
  const std::span<const double> factors = record_.vector<double>("factors");
  std::vector<Manifold> found;
  for (Flat& flat : flats_of(*this)) {
    const Index c = std::ssize(found);
    for (Index j = 0; j < features(); ++j) flat.origin[j] = centre[j] + flat.origin[j] / factors[j];
    const double cut = unit * record_.vector<double>("cuts")[c];
    found.push_back(
        {std::move(flat.origin), Matrix<double>(flat.axes.view().middle_rows(0, flat.dimension)),
         unit * flat.threshold, record_.vector<Index>("sizes")[c],
         row_of<Index>(record_, "histograms", c), unit * record_.vector<double>("bin_widths")[c],
         cut > 0 ? std::optional(cut) : std::nullopt});
  }
  return found;
}

std::vector<int> Manifolds::predict(const Table& X, const Context& context) const {
  const Job job(context);
  check_rows(*this, X, 1, job);
  std::vector<int> labels(X.rows());
  for_each_block(*this, X, job, [&](std::span<const Flat> flats, Cloud cloud, Index first) {
    assign(flats, cloud, &labels[first]);
  });
  return labels;
}

Matrix<double> Manifolds::transform(const Table& X, const Context& context) const {
  const Job job(context);
  check_rows(*this, X, size(), job);
  const auto unit = record_.scalar<double>("unit");
  Matrix<double> result(X.rows(), size());
  for_each_block(*this, X, job, [&](std::span<const Flat> flats, Cloud cloud, Index first) {
    for (Index c = 0; c < result.cols(); ++c) {
      const std::vector<double> distances = flats[c].distances(cloud);
      for (Index i = 0; i < cloud.cols; ++i) {
        result(first + i, c) = unit * distances[i];
        require_near(result(first + i, c), first + i);
      }
    }
  });
  return result;
}

}  // namespace dmx
