// Blockwise k-means: minimise the weighted sum of squared distances to the nearest centre. It is
// seeded by k-means|| (Bahmani et al., 2012), refined in memory on a coreset drawn by importance
// sampling, and finished by Lloyd's algorithm over all rows, at one pass an iteration.
#include "cluster/kmeans/blockwise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/checks.hpp"
#include "base/random.hpp"
#include "cluster/fitting.hpp"
#include "linalg/vector.hpp"
#include "map_reduce/draw.hpp"
#include "map_reduce/survey.hpp"

namespace dmx::blocks {
namespace {

constexpr Index seeding_rounds = 3;  // Of k-means||. Each draws twice as many rows as clusters.

// The coreset has so many rows a cluster, and no fewer than the least. To bound its memory it is
// cut to so many values (32 MiB), or those that the memory limit allows, but keeps a few rows a
// cluster.
constexpr Index coreset_rows_per_cluster = 256;
constexpr Index least_coreset_rows = 16384;
constexpr Index most_coreset_values = 1 << 22;
constexpr Index least_coreset_rows_per_cluster = 16;
constexpr double bytes_per_coreset_value = 40;  // Measured as resident memory, in draw and fit.

// Estimated memory of the seeding draws and the passes, for each value of a centre. A drawn row has
// four more values.
constexpr double bytes_per_centre_value = 1000;

// A row's chance in a draw is its weight times: `by_error` times its error, plus its cluster's
// term.
struct Chances {
  Index count = 0;
  double by_error = 1;
  std::vector<double> by_cluster = {};
};

// Errors are squared distances in scaled units, and weights are shares of the total.
struct Pass {
  Record partial;

  std::span<const double> masses() const { return partial.vector<double>("sum_masses"); }
  double error() const { return partial.scalar<double>("sum_error"); }
  double fingerprint() const { return partial.scalar<double>("sum_fingerprint"); }
};

struct Run {
  Matrix<double> centres;
  PartitionSummary summary;
};

class BlockwiseKMeans {
 public:
  BlockwiseKMeans(const MapReduce& map_reduce, const Survey& survey, const KMeansOptions& options,
                  const Job& job)
      : map_reduce_(map_reduce),
        survey_(survey),
        options_(options),
        job_(job),
        random_(options.seed),
        factors_(survey.cols()) {
    if (options.standardize) {
      scaling_ = Scaling::standard(survey.moments);
    } else if (const double largest = std::ranges::max(survey.moments.deviation); largest > 0) {
      unit_ = std::exp2(std::logb(std::max(largest, 1e-300)));
    }
    for (Index j = 0; j < survey.cols(); ++j) {
      factors_[j] = 1 / (options.standardize ? scaling_.scale[j] : unit_);
      least_shift_ += options.tol * std::pow(survey.moments.deviation[j] * factors_[j], 2) /
                      static_cast<double>(survey.cols());
    }
  }

  Record model_of(const Matrix<double>& centres) const {
    return cluster::centres_record(centres, scaling_);
  }

  Matrix<double> seed_centres() {
    const Index count = options_.n_clusters;
    const bool plus_plus = options_.seeding == Seeding::kmeans_plus_plus;
    Matrix<double> points =
        Drawn::in(map_reduce_(survey_.draw_request("draw", plus_plus ? 1 : count, random_.bits())))
            .rows;
    if (!plus_plus) return points;
    for (Index round = 0; round < seeding_rounds && !job_.out_of_time(); ++round) {
      points = stacked(points, Drawn::in(pass(points, {2 * count}).partial).rows);
    }
    if (points.rows() <= count) {  // Too few rows are distinct, or time is up.
      std::vector<Index> repeated = sequence(count);
      for (Index& point : repeated) point %= points.rows();
      return pick_rows(points, repeated);
    }
    std::vector<double> masses = values_in(pass(points).partial, "sum_masses");
    for (double& mass : masses) mass = std::max(mass, 1e-100);
    return fit_in_memory(points, masses, {}, false);
  }

  // On a coreset: far rows and those of small clusters are likelier, and weigh less in return.
  Matrix<double> refined(Matrix<double> centres) {
    const Index count = centres.rows();
    const Pass first = pass(centres);
    if (!(first.error() > 0)) return centres;
    const auto values = static_cast<Index>(
        std::min(double{most_coreset_values}, job_.memory_limit() / bytes_per_coreset_value));
    const Index most =
        std::max(least_coreset_rows_per_cluster * count, values / (survey_.cols() + 1));
    const Index wanted = std::max(least_coreset_rows, coreset_rows_per_cluster * count);
    Chances chances{std::min(wanted, most), 1 / first.error()};
    for (const double mass : first.masses()) {
      chances.by_cluster.push_back(mass > 0 ? 1 + 1 / mass / static_cast<double>(count) : 1);
    }
    const Drawn drawn = Drawn::in(pass(centres, chances).partial);
    if (drawn.size() < count) return centres;
    return fit_in_memory(drawn.rows,
                         drawn.size() < survey_.rows ? drawn.sampling_weights() : drawn.weights,
                         centres, true);
  }

  Run lloyd(Matrix<double> centres) {
    Run run{std::move(centres), {}};
    PartitionSummary& summary = run.summary;
    double fingerprint = -1;
    for (bool settled = false;; ++summary.iterations) {
      const Pass now = pass(run.centres);
      summary.inertia = now.error() * survey_.weight * unit_ * unit_;
      summary.occupied = run.centres.rows() - std::ranges::count(now.masses(), 0.0);
      error_ = now.error();
      if (settled || std::exchange(fingerprint, now.fingerprint()) == now.fingerprint()) break;
      if (summary.iterations == options_.max_iter)
        summary.termination = Termination::iteration_limit;
      if (job_.out_of_time()) summary.termination = Termination::time_limit;
      if (summary.termination != Termination::converged) break;
      settled = move(run.centres, now) <= least_shift_;
    }
    summary.iterations = std::max<Index>(summary.iterations, 1);
    return run;
  }

  /// Of the last run, in units that do not overflow.
  double error() const { return error_; }

 private:
  Pass pass(const Matrix<double>& centres, Chances chances = {}) {
    Record request = survey_.draw_request("assign", chances.count, random_.bits());
    request.arrays.merge(model_of(centres).arrays);
    chances.by_cluster.resize(centres.rows());
    request.set("by_error", Array::scalar(chances.by_error));
    request.set("by_cluster", Array::of(std::move(chances.by_cluster)));
    request.set("factors", Array::of(factors_));
    request.set("weight", Array::scalar(survey_.weight));
    return {map_reduce_(request)};
  }

  // Gives the sum of the squared moves. An empty cluster takes a row that lies far out.
  double move(Matrix<double>& centres, const Pass& now) {
    const Matrix<double> before = centres;
    const Index empty = std::ranges::count(now.masses(), 0.0);
    const Matrix<double> far = empty > 0 && now.error() > 0
                                   ? Drawn::in(pass(centres, {empty}).partial).rows
                                   : Matrix<double>();
    const ConstView<double> offsets = now.partial.matrix<double>("sum_offsets");
    double shift = 0;
    for (Index c = 0, taken = 0; c < centres.rows(); ++c) {
      if (now.masses()[c] > 0) {
        add_scaled(centres.row(c), 1 / now.masses()[c], offsets.row(c), centres.cols());
      } else if (taken < far.rows()) {
        read_row(far, taken++, centres.row(c));
      }
      for (Index j = 0; j < centres.cols(); ++j) {
        shift += std::pow((centres(c, j) - before(c, j)) * factors_[j], 2);
      }
    }
    return shift;
  }

  // In scaled units, about the mean.
  Matrix<double> fit_in_memory(Matrix<double> rows, Weights weights, Matrix<double> start,
                               bool refine) {
    const std::vector<double>& mean = survey_.moments.mean;
    const Index d = rows.cols();
    for (Matrix<double>* points : {&rows, &start}) {
      for (Index k = 0; k < points->size(); ++k) {
        points->data()[k] = (points->data()[k] - mean[k % d]) * factors_[k % d];
      }
    }
    KMeansOptions options{.n_clusters = options_.n_clusters,
                          .refine = refine,
                          .seed = random_.bits(),
                          .sample_weight = weights};
    if (start.size() > 0) options.starts = {start};
    Matrix<double> centres(dmx::fit_kmeans(rows, options, job_.nested()).model.points());
    for (Index k = 0; k < centres.size(); ++k) {
      centres.data()[k] = centres.data()[k] / factors_[k % d] + mean[k % d];
    }
    return centres;
  }

  const MapReduce& map_reduce_;
  const Survey& survey_;
  const KMeansOptions& options_;
  const Job& job_;
  Random random_;
  Scaling scaling_;
  double unit_ = 1;
  std::vector<double> factors_;  // Into scaled units.
  double least_shift_ = 0;
  double error_ = 0;
};

}  // namespace

Record map_assign(const MapTask& task) {
  const Record& request = task.request;
  const Prototypes model({.kind = std::string(Prototypes::kind), .arrays = request.arrays});
  const std::vector<int> labels = model.predict(task.X, task.context);
  const WeightedSubset subset =
      task.has_weight() ? WeightedSubset::of(task.X.rows(), task.sample_weight) : WeightedSubset();
  const ConstView<double> centres = model.points();
  const double* const factors = request.vector<double>("factors").data();
  const auto by_cluster = request.vector<double>("by_cluster");
  const auto by_error = request.scalar<double>("by_error");
  const auto total = request.scalar<double>("weight");

  Matrix<double> offsets(centres.rows, centres.cols, 0.0);
  std::vector<double> masses(centres.rows);
  std::vector<double> chances(subset.size());
  std::vector<double> row(centres.cols);
  double errors = 0;
  // Of which rows have which labels, in any order, to tell when none has moved.
  std::uint64_t fingerprint = 0;
  for (Index i = 0; i < subset.size(); ++i) {
    const int c = labels[subset.rows[i]];
    const double share = subset.weights[i] / total;
    read_row(task.X, subset.rows[i], row.data());
    simd::Doubles squares{};
    simd::Doubles mark{};
    simd::for_each_vector<double>(centres.cols, [&](auto get, auto put) {
      const simd::Doubles offset = get(row.data()) - get(centres.row(c));
      put(offsets.row(c), get(offsets.row(c)) + offset * share);
      squares += offset * get(factors) * (offset * get(factors));
      mark = mark / 3 + get(row.data());
    });
    const double error = simd::sum(squares);
    masses[c] += share;
    errors += share * error;
    chances[i] = share * (by_error * error + by_cluster[c]);
    std::uint64_t bits = 0;
    for (int lane = 0; lane < simd::lanes<double>; ++lane) {
      bits = Random(bits ^ std::bit_cast<std::uint64_t>(double{mark[lane]})).bits();
    }
    fingerprint += Random(bits + c).bits();
  }
  Record partial = empty_partial();
  partial.set("sum_offsets", Array::of(std::move(offsets)));
  partial.set("sum_masses", Array::of(std::move(masses)));
  partial.set("sum_error", Array::scalar(errors));
  partial.set("sum_fingerprint", Array::scalar(static_cast<double>(fingerprint >> 24U)));
  if (request.scalar<Index>("count") > 0) add_draw(task, subset, chances, partial);
  return partial;
}

Fit<Prototypes, PartitionSummary> fit_kmeans(const MapReduce& map_reduce,
                                             const KMeansOptions& options, const Context& context) {
  const Job job(context);
  require_non_negative("tol", options.tol);
  require(
      options.metric == Metric::euclidean,
      "k-means on blocks takes only the Euclidean metric: normalise the rows, or use partial_fit");
  const Survey survey = Survey::of(map_reduce, Response::none, options.sample_weight, job);
  constexpr Index most = std::numeric_limits<std::int32_t>::max();
  cluster::check_counts(options.n_clusters, options.n_init, options.max_iter,
                        std::min(survey.all_rows, most), survey.rows);
  for (const ConstView<double> start : options.starts) {
    cluster::check_start(start, options.n_clusters, ConstView<double>{nullptr, 0, survey.cols()},
                         job);
  }
  job.require_memory(
      bytes_per_centre_value * static_cast<double>(options.n_clusters * (survey.cols() + 4)),
      message("k-means with ", options.n_clusters, " centres"), "take fewer");

  BlockwiseKMeans kmeans(map_reduce, survey, options, job);
  const Index starts = options.starts.empty() ? options.n_init : std::ssize(options.starts);
  const bool refines = options.refine.value_or(options.starts.empty());
  Run best;
  double least = infinity;
  Index longest = 0;
  for (Index number = 0; number < starts && (number == 0 || !job.out_of_time()); ++number) {
    Matrix<double> centres =
        options.starts.empty() ? kmeans.seed_centres() : Matrix<double>(options.starts[number]);
    if (refines && !job.out_of_time()) centres = kmeans.refined(std::move(centres));
    Run run = kmeans.lloyd(std::move(centres));
    longest = std::max(longest, run.summary.iterations);
    if (number > 0 && kmeans.error() >= least) continue;
    least = kmeans.error();
    best = std::move(run);
  }
  check_inertia(best.summary.inertia);
  best.summary.iterations = longest;
  if (job.out_of_time()) best.summary.termination = Termination::time_limit;
  return {Prototypes(kmeans.model_of(best.centres)), std::move(best.summary)};
}

}  // namespace dmx::blocks
