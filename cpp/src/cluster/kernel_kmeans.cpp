#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/checks.hpp"
#include "cluster/fitting.hpp"
#include "cluster/gram_partition.hpp"
#include "kernels/kernel_rows.hpp"
#include "kernels/training.hpp"
#include "linalg/vector.hpp"
#include "models/expansion_record.hpp"

namespace dmx {
namespace cluster {
namespace {

std::vector<int> nearest_points(const Training& training, ConstView<double> points,
                                const Job& job) {
  const std::vector<Index> all = sequence(points.rows);
  const Matrix<double> values = kernel_matrix(training.space, training.rows(), {points, all}, job);
  const KernelRows<double> prepared(training.space, points, all);
  std::vector<double> norms(points.rows);
  for (const Index c : all) norms[c] = prepared.self_kernel(c);
  std::vector<int> labels(training.size());
  for (Index i = 0; i < training.size(); ++i) {
    labels[i] = static_cast<int>(
        std::ranges::min(all, {}, [&](Index c) { return norms[c] - 2 * values(i, c); }));
  }
  return labels;
}

// The labels of a given start, or none.
std::vector<int> given_start(const Training& training, const KernelKMeansOptions& options,
                             const Job& job) {
  const Labels labels = options.start_labels;
  if (options.start_points) {
    require(labels.empty(), "start_points and start_labels are both given, but only one may be");
    require(
        !training.space.is_precomputed(),
        "with a precomputed or callable kernel, init cannot be points: give a label for each row");
    check_start(*options.start_points, options.n_clusters, training.X, job);
    return nearest_points(training, *options.start_points, job);
  }
  if (labels.empty()) return {};
  require_length("init", std::ssize(labels), training.X.rows());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    require(labels[i] >= 0 && labels[i] < options.n_clusters, "init is ", labels[i], " at row ", i,
            ", but must be from 0 to ", options.n_clusters - 1);
  }
  return pick(labels, training.sample.rows);
}

// Numbers the clusters in the order of their first rows, so that the seed does not.
std::vector<Index> by_first_row(const std::vector<int>& labels, Index count) {
  std::vector<Index> names(count, -1);
  Index next = 0;
  for (const int label : labels) {
    if (names[label] < 0) names[label] = next++;
  }
  std::ranges::replace(names, -1, count - 1);
  return names;
}

Record record_of(const Training& training, const GramProblem& problem, const GramPartition& found,
                 RowList names, const Job& job) {
  Matrix<double> coefficients(training.size(), problem.n_clusters, 0.0);
  std::vector<double> offsets(problem.n_clusters, std::numeric_limits<double>::lowest());
  for (Index i = 0; i < training.size(); ++i) {
    const int c = found.labels[i];
    coefficients(i, names[c]) = 2 * problem.weights[i] / found.masses[c];
    offsets[names[c]] = -found.squared_norms[c];
  }
  return expansion_record(KernelClusterer::kind, training.space, training.rows(),
                          std::move(coefficients), std::move(offsets), job);
}

}  // namespace
}  // namespace cluster

Fit<KernelClusterer, PartitionSummary> fit_kernel_kmeans(const Table& X,
                                                         const KernelKMeansOptions& options,
                                                         const Context& context) {
  using namespace cluster;
  const Job job(context);
  const Index count = options.n_clusters;
  require_definite(options.kernel, "kernel k-means");
  const Sample sample = dense_sample(X, options.sample_weight, job);
  check_counts(count, options.n_init, options.max_iter, X.rows(), sample.size());
  const auto rows = static_cast<double>(sample.size());
  job.require_memory(8 * rows * (rows + 2 * static_cast<double>(count)),
                     message("kernel k-means of ", sample.size(), " rows"),
                     "fit a sample of the rows, and predict the rest");
  const Training training{
      X, sample, choose_space(X, sample, options.kernel, {options.standardize, true}, job)};
  std::vector<int> start = given_start(training, options, job);
  const bool drawn = start.empty();

  const double heaviest = std::ranges::max(sample.weights);
  std::vector<double> weights = sample.weights;
  for (double& weight : weights) weight /= heaviest;
  Matrix<double> gram = kernel_matrix(training.space, training.rows(), training.rows(), job);
  const GramProblem problem{gram, weights, count, options.max_iter, options.refine.value_or(drawn)};
  Random random(options.seed);
  const GramPartition found =
      drawn ? best_partition(problem, options.seeding, options.n_init, random, job)
            : partition_from(problem, std::move(start), job);
  gram = {};
  require(std::isfinite(found.inertia * heaviest),
          "the inertia overflows double precision: rescale X or the weights");

  KernelClusterer model(record_of(
      training, problem, found, drawn ? by_first_row(found.labels, count) : sequence(count), job));
  std::vector<int> labels = model.predict(X, context);
  const Index occupied = count_occupied(labels, options.sample_weight, count);
  return {
      std::move(model),
      {std::move(labels), found.inertia * heaviest, found.iterations, found.termination, occupied}};
}

}  // namespace dmx
