#include "dmx/prototypes.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/header.hpp"
#include "linalg/vector.hpp"
#include "models/input.hpp"
#include "neighbors/centres.hpp"
#include "neighbors/kd_tree.hpp"
#include "neighbors/metric.hpp"
#include "preprocessing/scaling.hpp"

namespace dmx {
namespace {

// Estimates of where each search for the nearest prototype is quickest. A k-d tree needs many
// prototypes and few features. Brute force without packing needs few rows and few multiplications.
constexpr std::size_t kd_tree_above_prototypes = 1024;
constexpr Index kd_tree_max_features = 8;
constexpr Index direct_max_rows = 16;
constexpr Index direct_max_products = 1 << 24;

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
  Scaling::check_stored(record_, features());
}

std::vector<int> Prototypes::predict(const Table& X, const Context& context) const {
  const Job job(context);
  check_rows(*this, X, 1, job);
  std::vector<int> found(X.rows());
  const std::span<const int> labels = point_labels();
  const bool tree_pays = labels.size() > kd_tree_above_prototypes &&
                         features() <= kd_tree_max_features && !X.is_sparse();
  const bool few = X.rows() <= direct_max_rows &&
                   X.rows() * features() * std::ssize(labels) <= direct_max_products &&
                   metric() == Metric::euclidean && !X.is_sparse();
  const auto labelled = [&] {
    for (int& point : found) point = labels[point];
    return std::move(found);
  };
  if (few && nearest_directly(*this, X, found)) return labelled();
  if (metric() == Metric::precomputed) {
    nearest_by_column(X, found, job);
  } else if (metric() != Metric::euclidean || tree_pays) {
    nearest_by_tree(*this, X, found, job);
  } else {
    for_each_checked_block(*this, X, job, [&](Range rows, NearestCentreCheck& check, double) {
      check.screen(sequence(rows.count), [&](Index i, const float* lower) {
        found[rows.first + i] = static_cast<int>(check.nearest(i, lower).centre);
      });
    });
  }
  return labelled();
}

Matrix<double> Prototypes::transform(const Table& X, const Context& context) const {
  const Job job(context);
  require(metric() != Metric::precomputed, "under a precomputed metric, X holds the distances");
  const Index count = points().rows;
  check_rows(*this, X, count, job);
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
  require(metric() == Metric::euclidean, "inertia needs the Euclidean metric");
  check_rows(*this, X, 1, job);
  check_weights(weights, X.rows());
  std::vector<double> errors(X.rows());
  for_each_checked_block(*this, X, job, [&](Range rows, NearestCentreCheck& check, double unit) {
    check.screen(sequence(rows.count), [&](Index i, const float* lower) {
      const double weight = weights.empty() ? 1 : weights[rows.first + i];
      const Index centre = check.nearest(i, lower).centre;
      errors[rows.first + i] = weight * check.squared_distance(i, centre) * unit * unit;
    });
  });
  const double total = std::accumulate(errors.begin(), errors.end(), 0.0);
  check_inertia(total);
  return total;
}

}  // namespace dmx
