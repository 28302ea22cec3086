#include "dmx/prototypes.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "base/header.hpp"
#include "linalg/vector.hpp"
#include "models/input.hpp"
#include "neighbors/centres.hpp"
#include "neighbors/distinct.hpp"
#include "neighbors/kd_tree.hpp"
#include "neighbors/metric.hpp"
#include "neighbors/unit_rows.hpp"
#include "preprocessing/scaling.hpp"

namespace dmx {
namespace {

// Estimates of where each search for the nearest prototype is quickest. A k-d tree needs many
// prototypes and few features. Brute force without packing needs few rows and few multiplications.
constexpr Index kd_tree_above_prototypes = 1024;
constexpr Index kd_tree_max_features = 8;
constexpr Index direct_max_rows = 16;
constexpr Index direct_max_products = 1 << 24;
// Equal prototypes all tie, and each would be measured exactly. With more rows and more prototypes
// than this, it pays to find them first.
constexpr Index distinct_above = 64;

void check_rows(const Prototypes& model, const Table& X, Index outputs, const Job& job) {
  require_features(X, model.features(), model.metric() == Metric::precomputed);
  require(!X.is_sparse() || model.metric() == Metric::euclidean,
          "only the Euclidean metric takes sparse input: pass a dense X");
  check_prediction(X, outputs, job);
}

// Each block of rows takes a few milliseconds, and little memory.
Blocks blocks_for(const Table& X, Index points) {
  constexpr Index block_entries = 1 << 18;
  constexpr Index block_products = 1 << 26;
  const Index cost = row_cost(X) + 8;
  return {X.rows(),
          std::clamp<Index>(std::min(block_entries / cost, block_products / cost / points),
                            KdTree::batch, 2048)};
}

MetricSpace space_of(const Prototypes& model, const Job& job) {
  return {model.metric(), model.points(), optional_vector(model.record(), "centre"),
          optional_vector(model.record(), "scale"), job};
}

// Calls `visit(rows, check, unit)` for blocks of X. The check counts rows from the block's first.
template <class Visit>
void for_each_checked_block(const Prototypes& model, const Table& X, const Job& job, Visit visit) {
  const ConstView<double> points = model.points();
  const auto scale = optional_vector(model.record(), "scale");
  std::vector<double> origin = origin_of(X.is_sparse() ? X : Table(points));
  const double reach = reach_of(points, {}, origin, scale, job);
  const Frame frame(std::move(origin), scale, reach);
  // Sparse rows are not copied, and the longest decides the slack.
  const Points probe(frame, X, Range{0, X.is_sparse() ? X.rows() : 1}, job);
  const Centres centres(probe, Matrix<double>(points), {}, job);
  const Blocks blocks = blocks_for(X, points.rows);
  Stage stage(job, "finding the nearest centres", static_cast<double>(X.rows()));
  parallel_for(job, blocks, Work(X.rows(), points.rows + 32, row_cost(X) + 8), [&](Range rows) {
    const Points block(frame, X, rows, job.split(job.threads()));
    NearestCentreCheck check(block, centres);
    visit(rows, check, frame.unit);
    stage.advance(static_cast<double>(rows.count));
  });
}

// For a few rows, packing the centres takes longer than measuring each. False if a distance is too
// large or small to be sure of without a frame.
bool nearest_directly(const Prototypes& model, const Table& X, std::span<int> found) {
  const ConstView<double> points = model.points();
  const auto scale = optional_vector(model.record(), "scale");
  const Frame frame(std::vector<double>(X.cols()), scale, 1);
  std::vector<double> row(X.cols());
  for (Index i = 0; i < X.rows(); ++i) {
    read_row(X, i, row.data());
    double least = std::numeric_limits<double>::infinity();
    for (Index c = 0; c < points.rows; ++c) {
      const double distance = frame.squared_distance(row.data(), &points(c, 0));
      if (distance < least) found[i] = static_cast<int>(c);
      least = std::min(least, distance);
    }
    if (!(least > 1e-200 && least < 1e200)) return false;
  }
  return true;
}

// The squared distances from sparse rows with fewer entries in all than a centre has columns, for
// which packing the centres would take longest. None for others, or if they need a frame.
std::optional<Matrix<double>> measure_sparse_directly(const Prototypes& model, const Table& X,
                                                      const Job& job) {
  if (!X.is_sparse() || X.rows() * row_cost(X) > X.cols()) return {};
  const ConstView<double> points = model.points();
  const auto scale = optional_vector(model.record(), "scale");
  const auto factor = [&](Index j) { return scale.empty() ? 1 : 1 / scale[j]; };
  Matrix<double> distances(X.rows(), points.rows);
  std::vector<double> norms(points.rows);
  parallel_for(job, points.rows, Work(points.rows, points.cols, 16), [&](Index c) {
    const double* centre = points.row(c);
    SumOfSquares whole;
    for_each_nonzero(centre, centre, points.cols,
                     [&](Index j) { whole.add(centre[j] * factor(j)); });
    norms[c] = whole.value;
    for (Index i = 0; i < X.rows(); ++i)
      distances(i, c) = sparse_squared_distance(X, i, centre, whole, factor);
  });
  if (std::ranges::max(norms) < 1e-100 || !all_finite(distances.data(), distances.size()))
    return {};
  return distances;
}

// The model without the prototypes that equal an earlier one, if it has any.
std::optional<Prototypes> without_copies(const Prototypes& model, const Job& job) {
  const DistinctRows distinct = DistinctRows::of(model.points(), job);
  if (distinct.is_all()) return {};
  Record record = model.record();
  record.set("points", Array::of(pick_rows(model.points(), distinct.rows)));
  record.set("point_labels", Array::of(pick(model.point_labels(), distinct.rows)));
  if (record.has("masses")) record.set("masses", Array::of(std::vector(distinct.rows.size(), 1.0)));
  return Prototypes(std::move(record));
}

void nearest_by_tree(const Prototypes& model, const Table& X, std::span<int> found,
                     const Job& job) {
  const MetricSpace space = space_of(model, job);
  const Index count = model.points().rows;
  const KdTree tree(space.prepare(model.points(), {0, count}, job), sequence(count),
                    pairing_of(model.metric()), X.rows(), job);
  Stage stage(job, "finding the nearest rows", static_cast<double>(X.rows()));
  const Blocks blocks{X.rows(), KdTree::batch};
  parallel_for(job, blocks, Work(X.rows(), tree.query_cost()), [&](Range rows) {
    const Matrix<double> prepared = space.prepare(X, rows, job);
    std::vector<Query<ByDistance>> queries;
    queries.reserve(rows.count);
    for (Index i = 0; i < rows.count; ++i) queries.push_back({prepared.row(i)});
    tree.search(std::span(queries), job);
    for (Index i = 0; i < rows.count; ++i) {
      require_near(queries[i].best.cost, rows.first + i);
      found[rows.first + i] = static_cast<int>(queries[i].best.id);
    }
    stage.advance(static_cast<double>(rows.count));
  });
}

void nearest_by_column(const Table& distances, std::span<int> found, const Job& job) {
  parallel_for(job, blocks_for(distances, 1), Work(found.size(), distances.cols(), 32),
               [&](Range rows) {
                 std::vector<double> row(distances.cols());
                 for (Index i = rows.first; i < rows.end(); ++i) {
                   read_row(distances, i, row.data());
                   found[i] = static_cast<int>(std::ranges::min_element(row) - row.begin());
                 }
               });
}

std::vector<int> nearest_points(const Prototypes& model, const Table& X, const Job& job) {
  std::vector<int> found(X.rows());
  const Index count = std::ssize(model.point_labels());
  const bool is_euclidean = model.metric() == Metric::euclidean;
  const bool tree_pays =
      count > kd_tree_above_prototypes && X.cols() <= kd_tree_max_features && !X.is_sparse();
  const bool few = X.rows() <= direct_max_rows &&
                   X.rows() * X.cols() * count <= direct_max_products && is_euclidean &&
                   !X.is_sparse();
  if (few && nearest_directly(model, X, found)) return found;
  if (model.metric() == Metric::precomputed) {
    nearest_by_column(X, found, job);
  } else if (!is_euclidean || tree_pays) {
    nearest_by_tree(model, X, found, job);
  } else if (const auto distances = measure_sparse_directly(model, X, job)) {
    nearest_by_column(*distances, found, job);
  } else {
    for_each_checked_block(model, X, job, [&](Range rows, NearestCentreCheck& check, double) {
      check.screen(sequence(rows.count), [&](Index i, float* lower) {
        found[rows.first + i] = static_cast<int>(check.nearest(i, lower).centre);
      });
    });
  }
  return found;
}

bool is_spherical(const Prototypes& model) {
  return model.metric() == Metric::cosine && model.record().has("masses");
}

// Calls `visit(rows, unit rows, the model under the Euclidean metric)` for blocks of X.
template <class Visit>
void for_each_unit_block(const Prototypes& model, const Table& X, const Job& job, Visit visit) {
  constexpr Index block_entries = 1 << 22;
  Record record = model.record();
  record.set("metric", Array::scalar(static_cast<Index>(Metric::euclidean)));
  const Prototypes plain(std::move(record));
  check_rows(plain, X, 1, job);
  const Blocks blocks{X.rows(), ceil_div(block_entries, row_cost(X))};
  for (Index b = 0; b < blocks.count(); ++b) {
    visit(blocks[b], UnitRows(X, blocks[b], job).table(), plain);
  }
}

}  // namespace

Prototypes::Prototypes(Record record) : record_(checked_header(std::move(record), kind)) {
  const Index count = std::ssize(point_labels());
  const auto code = record_.scalar<Index>("metric");
  if (count < 1) record_.reject("point_labels", "is empty");
  if (features() < 1) record_.reject("n_features", "must be positive");
  if (code < 0 || code > static_cast<Index>(Metric::precomputed)) {
    record_.reject("metric", "is unknown");
  }
  if (metric() == Metric::precomputed) {
    record_.require_shape<int>("point_labels", features(), 1);
  } else {
    record_.require_shape<double>("points", count, features());
  }
  if (record_.has("masses")) {
    record_.require_shape<double>("masses", count, 1);
    record_.require_shape<double>("points", count, features());
  }
  Scaling::check_stored(record_, features());
}

std::vector<int> Prototypes::predict(const Table& X, const Context& context) const {
  const Job job(context);
  if (is_spherical(*this)) {
    std::vector<int> labels;
    for_each_unit_block(*this, X, job, [&](Range, const Table& unit, const Prototypes& plain) {
      std::ranges::copy(plain.predict(unit, job.nested()), std::back_inserter(labels));
    });
    return labels;
  }
  check_rows(*this, X, 1, job);
  const bool may_repeat = metric() != Metric::precomputed && !X.is_sparse() &&
                          std::min<Index>(X.rows(), std::ssize(point_labels())) > distinct_above;
  const std::optional<Prototypes> fewer = may_repeat ? without_copies(*this, job) : std::nullopt;
  const Prototypes& model = fewer ? *fewer : *this;
  std::vector<int> found = nearest_points(model, X, job);
  const std::span<const int> labels = model.point_labels();
  for (int& point : found) point = labels[point];
  return found;
}

Matrix<double> Prototypes::transform(const Table& X, const Context& context) const {
  const Job job(context);
  require(metric() != Metric::precomputed, "under a precomputed metric, X holds the distances");
  const Index count = points().rows;
  if (is_spherical(*this) && X.is_sparse()) {
    check_prediction(X, count, job);
    Matrix<double> distances(X.rows(), count);
    for_each_unit_block(*this, X, job, [&](Range rows, const Table& unit, const Prototypes& plain) {
      const Matrix<double> chords = plain.transform(unit, job.nested());
      std::transform(chords.data(), chords.data() + chords.size(), distances.row(rows.first),
                     [](double chord) { return chord * chord / 2; });
    });
    return distances;
  }
  check_rows(*this, X, count, job);
  if (auto squares = measure_sparse_directly(*this, X, job)) {
    finish_distances(metric(), squares->data(), squares->size());
    return std::move(*squares);
  }
  Matrix<double> distances(X.rows(), count);
  const auto finish = [&](Range rows, double unit) {
    for (Index i = rows.first; i < rows.end(); ++i) {
      scale(distances.row(i), unit, count);
      require_near(*std::max_element(distances.row(i), distances.row(i) + count), i);
    }
  };
  if (X.is_sparse()) {
    for_each_checked_block(*this, X, job, [&](Range rows, NearestCentreCheck& check, double unit) {
      for (Index i = 0; i < rows.count; ++i) {
        double* out = distances.row(rows.first + i);
        for (Index c = 0; c < count; ++c) out[c] = std::sqrt(check.squared_distance(i, c));
      }
      finish(rows, unit);
    });
    return distances;
  }
  const MetricSpace space = space_of(*this, job);
  const DistanceColumns columns(metric(), space.prepare(points(), {0, count}, job));
  parallel_for(job, blocks_for(X, count), Work(X.rows(), count + 8, X.cols() + 32),
               [&](Range rows) {
                 columns.measure(space.prepare(X, rows, job.split(job.threads())), 0,
                                 distances.view().middle_rows(rows.first, rows.count));
                 finish(rows, space.unit());
               });
  return distances;
}

double Prototypes::inertia(const Table& X, Weights weights, const Context& context) const {
  const Job job(context);
  if (is_spherical(*this)) {
    check_weights(weights, X.rows());
    double total = 0;
    for_each_unit_block(*this, X, job, [&](Range rows, const Table& unit, const Prototypes& plain) {
      const Weights own = weights.empty() ? weights : weights.subspan(rows.first, rows.count);
      if (own.empty() || std::ranges::max(own) > 0)
        total += plain.inertia(unit, own, job.nested()) / 2;
    });
    return total;
  }
  require(metric() == Metric::euclidean, "inertia needs the Euclidean metric");
  check_rows(*this, X, 1, job);
  check_weights(weights, X.rows());
  std::vector<double> errors(X.rows());
  const auto weight = [&](Index i) { return weights.empty() ? 1 : weights[i]; };
  if (const auto squares = measure_sparse_directly(*this, X, job)) {
    for (Index i = 0; i < X.rows(); ++i)
      errors[i] = weight(i) * *std::min_element(squares->row(i), squares->row(i + 1));
  } else {
    for_each_checked_block(*this, X, job, [&](Range rows, NearestCentreCheck& check, double unit) {
      check.screen(sequence(rows.count), [&](Index i, float* lower) {
        const Index centre = check.nearest(i, lower).centre;
        errors[rows.first + i] =
            weight(rows.first + i) * check.squared_distance(i, centre) * unit * unit;
      });
    });
  }
  const double total = std::accumulate(errors.begin(), errors.end(), 0.0);
  check_inertia(total);
  return total;
}

}  // namespace dmx
