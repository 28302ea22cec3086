// k-means: seeding, Lloyd's algorithm from each initialisation, and refinement of the best run.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "cluster/fitting.hpp"
#include "cluster/kmeans/lloyd.hpp"
#include "cluster/kmeans/refine.hpp"
#include "cluster/kmeans/seeding.hpp"

namespace dmx {
namespace cluster {
namespace {

// The rows of positive weight, if that is not all, and their weights, if those differ.
WeightedSubset weighted_rows(Weights weights) {
  if (weights.empty()) return {};
  WeightedSubset subset = WeightedSubset::of(std::ssize(weights), weights);
  if (subset.rows.size() == weights.size()) subset.rows = std::vector<Index>();
  if (std::ranges::all_of(subset.weights, [](double weight) { return weight == 1; })) {
    subset.weights = std::vector<double>();
  }
  return subset;
}

// How many lower bounds a point may have. They fill what the rest leaves of 100 MB, or of twice the
// input.
Index plan_memory(const Table& X, const KMeansOptions& options, const Job& job) {
  const auto rows = static_cast<double>(X.rows());
  const auto cols = static_cast<double>(X.cols());
  const double input = X.visit([&](const auto& view) {
    if constexpr (requires { view.offsets; }) {
      return static_cast<double>(view.values.size_bytes());
    } else {
      return rows * cols * sizeof(*view.data);
    }
  });
  const double for_rows =
      rows * ((X.is_sparse() ? 0 : 4 * cols) + (options.sample_weight.empty() ? 20 : 36));
  const double for_centres = 32 * cols * static_cast<double>(options.n_clusters + 8);
  job.require_memory(
      for_rows + 4 * rows + for_centres,
      message("k-means with ", options.n_clusters, " centres of ", X.cols(), " columns"),
      "take fewer rows, columns or clusters");
  double budget = 0.88 * std::max(100e6, 2 * input);
  if (for_rows + 4 * rows * static_cast<double>(options.n_clusters) > 1e6) {
    budget = std::min(budget, job.memory_limit() - for_centres);
  }
  return std::max<Index>(static_cast<Index>((budget - for_rows) / (4 * rows)), 1);
}

Frame frame_for(const Table& X, RowList rows, const KMeansOptions& options,
                std::span<const double> scale, const Job& job) {
  std::vector<double> origin = origin_of(X, rows);
  double reach = reach_of(X, rows, origin, scale, job);
  for (const ConstView<double> start : options.starts) {
    reach = std::max(reach, reach_of(start, {}, origin, scale, job));
  }
  return {std::move(origin), scale, reach};
}

double mean_variance(const Table& X, Weights weights, const Frame& frame, const Job& job) {
  const ColumnMoments moments = ColumnMoments::of(X, WeightedSubset::of(X.rows(), weights), job);
  double sum = 0;
  for (Index j = 0; j < X.cols(); ++j) sum += std::pow(moments.deviation[j] * frame.factors[j], 2);
  return sum / static_cast<double>(X.cols());
}

Partition best_of_runs(const Problem& problem, const KMeansOptions& options,
                       StoppingCriteria stopping, const Job& job) {
  const Index count = options.n_clusters;
  const bool refines = options.refine.value_or(options.starts.empty());
  const Index starts = options.starts.empty() ? options.n_init : std::ssize(options.starts);
  Random random(options.seed);
  const auto start = [&](Index number) {
    if (!options.starts.empty()) return Matrix<double>(options.starts[number]);
    return problem.points.pick(options.seeding == Seeding::kmeans_plus_plus
                                   ? kmeans_plus_plus(problem, count, random, job)
                                   : draw_distinct(problem.size(), problem.weights, count, random));
  };

  const bool only_seeds = refines && starts == 1 && refines_on_coreset(problem, count);
  Partition best = run_lloyd(problem, start(0), only_seeds ? StoppingCriteria{0} : stopping, job);
  Index longest = best.iterations;
  bool late = false;
  for (Index number = 1; number < starts && !(late = job.out_of_time()); ++number) {
    Partition found = run_lloyd(problem, start(number), stopping, job);
    longest = std::max(longest, found.iterations);
    if (found.inertia < best.inertia) best = std::move(found);
  }
  if (refines) {
    Partition refined = refine(problem, std::move(best), stopping.max_iter, random, job);
    late = job.out_of_time();
    best = run_lloyd(problem, std::move(refined.centres), stopping, job);
    longest = std::max({longest, refined.iterations, best.iterations});
  }
  best.iterations = longest;
  if (late) best.termination = Termination::time_limit;
  return best;
}

}  // namespace
}  // namespace cluster

Fit<Prototypes, PartitionSummary> fit_kmeans(const Table& X, const KMeansOptions& options,
                                             const Context& context) {
  using namespace cluster;
  const Job job(context);
  const Weights weights = options.sample_weight;
  require_non_negative("tol", options.tol);
  check_table("X", X, job);
  check_weights(weights, X.rows());
  WeightedSubset subset = weighted_rows(weights);
  const bool whole = subset.rows.empty();
  check_counts(options.n_clusters, options.n_init, options.max_iter, X.rows(),
               whole ? X.rows() : subset.size());
  for (const ConstView<double> start : options.starts)
    check_start(start, options.n_clusters, X, job);
  const Index bounds = plan_memory(X, options, job);

  const Scaling scaling = Scaling::of(X, weights, options.standardize, job);
  const Frame frame = frame_for(X, subset.rows, options, scaling.scale, job);
  const StoppingCriteria stopping{
      options.max_iter, options.tol > 0 ? options.tol * mean_variance(X, weights, frame, job) : 0};
  Partition best = best_of_runs({whole ? Points(frame, X, Range{0, X.rows()}, job)
                                       : Points(frame, X, std::move(subset.rows), job),
                                 std::move(subset.weights), bounds},
                                options, stopping, job);
  const double inertia = best.inertia * frame.unit * frame.unit;
  check_inertia(inertia);

  Prototypes model(centres_record(std::move(best.centres), scaling));
  std::vector<int> labels = whole ? std::move(best.labels) : model.predict(X, context);
  const Index occupied = count_occupied(labels, weights, options.n_clusters);
  return {std::move(model),
          {std::move(labels), inertia, best.iterations, best.termination, occupied}};
}

}  // namespace dmx
