// k-means on blocks. Each pass finds the rows' nearest centres, sums them by cluster, and may draw
// some rows by their distances. The search for good centres runs on such draws, and Lloyd's steps
// over all rows finish it.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/checks.hpp"
#include "base/random.hpp"
#include "blocks/questions.hpp"
#include "cluster/fitting.hpp"
#include "linalg/vector.hpp"

namespace dmx::blocks {
namespace {

constexpr Index seeding_rounds = 3;

// A row's chance in a draw is its weight times: `by_error` times its error, plus its cluster's
// term.
struct Chances {
  Index count = 0;
  double by_error = 1;
  std::vector<double> by_cluster = {};
};

// Errors are squared distances in the search's units, and weights are shares of the total.
struct Pass {
  Record answer;

  std::span<const double> masses() const { return answer.vector<double>("sum_masses"); }
  double error() const { return answer.scalar<double>("sum_error"); }
  double fingerprint() const { return answer.scalar<double>("sum_fingerprint"); }
};

struct Run {
  Matrix<double> centres;
  PartitionSummary summary;
};

class Search {
 public:
  Search(const Ask& ask, const Survey& survey, const KMeansOptions& options, const Job& job)
      : ask_(ask),
        survey_(survey),
        options_(options),
        job_(job),
        random_(options.seed),
        factors_(survey.cols()) {
    if (options.standardize) {
      scaling_ = {survey.moments.mean, survey.moments.deviation};
      std::ranges::replace(scaling_.scale, 0.0, 1.0);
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

  Matrix<double> drawn_start() {
    const Index count = options_.n_clusters;
    const bool spread = options_.seeding == Seeding::kmeans_plus_plus;
    Matrix<double> points =
        Drawn::in(ask_(survey_.drawing("draw", spread ? 1 : count, random_.bits()))).rows;
    if (!spread) return points;
    for (Index round = 0; round < seeding_rounds && !job_.out_of_time(); ++round) {
      points = stacked(points, Drawn::in(pass(points, {2 * count}).answer).rows);
    }
    if (points.rows() <= count) {  // Too few rows are distinct, or time is up.
      std::vector<Index> repeated = sequence(count);
      for (Index& point : repeated) point %= points.rows();
      return pick_rows(points, repeated);
    }
    std::vector<double> masses = values_in(pass(points).answer, "sum_masses");
    for (double& mass : masses) mass = std::max(mass, 1e-100);
    return fit_in_memory(points, masses, {}, false);
  }

  // On a draw in which far rows and those of small clusters are likelier, and weigh less in return.
  Matrix<double> refined(Matrix<double> centres) {
    const Index count = centres.rows();
    const Pass first = pass(centres);
    if (!(first.error() > 0)) return centres;
    const Index most = std::max(16 * count, (1 << 22) / survey_.cols());
    Chances chances{std::min(std::max<Index>(16384, 256 * count), most), 1 / first.error()};
    for (const double mass : first.masses()) {
      chances.by_cluster.push_back(mass > 0 ? 1 + 1 / mass / static_cast<double>(count) : 1);
    }
    const Drawn drawn = Drawn::in(pass(centres, chances).answer);
    if (drawn.size() < count) return centres;
    return fit_in_memory(
        drawn.rows, drawn.size() < survey_.rows ? drawn.stand_ins() : drawn.weights, centres, true);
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
    Record question = survey_.drawing("assign", chances.count, random_.bits());
    question.arrays.merge(model_of(centres).arrays);
    chances.by_cluster.resize(centres.rows());
    question.set("by_error", Array::scalar(chances.by_error));
    question.set("by_cluster", Array::of(std::move(chances.by_cluster)));
    question.set("factors", Array::of(factors_));
    question.set("weight", Array::scalar(survey_.weight));
    return {ask_(question)};
  }

  // Gives the sum of the squared moves. An empty cluster takes a row that lies far out.
  double move(Matrix<double>& centres, const Pass& now) {
    const Matrix<double> before = centres;
    const Index empty = std::ranges::count(now.masses(), 0.0);
    const Matrix<double> far = empty > 0 && now.error() > 0
                                   ? Drawn::in(pass(centres, {empty}).answer).rows
                                   : Matrix<double>();
    const ConstView<double> offsets = now.answer.matrix<double>("sum_offsets");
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

  // In the search's units, about the mean.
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

  const Ask& ask_;
  const Survey& survey_;
  const KMeansOptions& options_;
  const Job& job_;
  Random random_;
  cluster::Scaling scaling_;
  double unit_ = 1;
  std::vector<double> factors_;  // Into the search's units.
  double least_shift_ = 0;
  double error_ = 0;
};

}  // namespace

Record answer_assign(const Respondent& block) {
  const Record& question = block.question;
  const Prototypes model({.kind = std::string(Prototypes::kind), .arrays = question.arrays});
  const std::vector<int> labels = model.predict(block.X, block.context);
  const WeightedSubset subset = block.has_weight()
                                    ? WeightedSubset::of(block.X.rows(), block.sample_weight)
                                    : WeightedSubset();
  const ConstView<double> centres = model.points();
  const double* const factors = question.vector<double>("factors").data();
  const auto by_cluster = question.vector<double>("by_cluster");
  const auto by_error = question.scalar<double>("by_error");
  const auto total = question.scalar<double>("weight");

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
    read_row(block.X, subset.rows[i], row.data());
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
  Record answer = empty_answer();
  answer.set("sum_offsets", Array::of(std::move(offsets)));
  answer.set("sum_masses", Array::of(std::move(masses)));
  answer.set("sum_error", Array::scalar(errors));
  answer.set("sum_fingerprint", Array::scalar(static_cast<double>(fingerprint >> 24U)));
  if (question.scalar<Index>("count") > 0) add_draw(block, subset, chances, answer);
  return answer;
}

Fit<Prototypes, PartitionSummary> fit_kmeans(const Ask& ask, const KMeansOptions& options,
                                             const Context& context) {
  const Job job(context);
  require_non_negative("tol", options.tol);
  const Survey survey = Survey::of(ask, Side::none, options.sample_weight, job);
  constexpr Index most = std::numeric_limits<std::int32_t>::max();
  cluster::check_counts(options.n_clusters, options.n_init, options.max_iter,
                        std::min(survey.all_rows, most), survey.rows);
  for (const ConstView<double> start : options.starts) {
    cluster::check_start(start, options.n_clusters, ConstView<double>{nullptr, 0, survey.cols()},
                         job);
  }
  job.require_memory(1000.0 * static_cast<double>(options.n_clusters * (survey.cols() + 4)),
                     message("k-means with ", options.n_clusters, " centres"), "take fewer");

  Search search(ask, survey, options, job);
  const Index starts = options.starts.empty() ? options.n_init : std::ssize(options.starts);
  const bool refines = options.refine.value_or(options.starts.empty());
  Run best;
  double least = infinity;
  Index longest = 0;
  for (Index number = 0; number < starts && (number == 0 || !job.out_of_time()); ++number) {
    Matrix<double> centres =
        options.starts.empty() ? search.drawn_start() : Matrix<double>(options.starts[number]);
    if (refines && !job.out_of_time()) centres = search.refined(std::move(centres));
    Run run = search.lloyd(std::move(centres));
    longest = std::max(longest, run.summary.iterations);
    if (number > 0 && search.error() >= least) continue;
    least = search.error();
    best = std::move(run);
  }
  check_inertia(best.summary.inertia);
  best.summary.iterations = longest;
  if (job.out_of_time()) best.summary.termination = Termination::time_limit;
  return {Prototypes(search.model_of(best.centres)), std::move(best.summary)};
}

}  // namespace dmx::blocks
