#include "cluster/kmeans/refine.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "cluster/kmeans/gram_partition.hpp"
#include "cluster/kmeans/lloyd.hpp"
#include "cluster/kmeans/seeding.hpp"
#include "linalg/vector.hpp"
#include "neighbors/centres.hpp"

namespace dmx::cluster {
namespace {

// Costs are estimates of the nanoseconds on one thread. The budget is the cost of so many Lloyd
// iterations on all points, or `min_budget` if that is more.
constexpr Index budget_iterations = 10;
constexpr double min_budget = 8e7;
constexpr double idle_budget = 6e6;  // Up to here, the search goes on after it has stopped gaining.

// Hartigan's method runs on tables up to this size. Its restarts times points times centres are
// about `restart_budget`.
constexpr Index max_hartigan_points = 256;
constexpr Index max_hartigan_entries = 1 << 20;
constexpr Index restart_budget = 12'000;

double run_cost(const Problem& problem, Index centres, Index iterations) {
  constexpr double distance_overhead = 10;       // Of a point's exact distance.
  constexpr double centre_cost_per_feature = 4;  // To move one.
  constexpr double filter_cost = 4;              // To check a point's bounds.
  constexpr double bounds_speedup = 12;          // Over screening all centres.
  constexpr double iteration_overhead = 2000;
  const double screen = problem.screen_cost(centres);
  const double exact = distance_overhead + static_cast<double>(row_cost(problem.points.table()));
  const double dense_centres =
      centre_cost_per_feature * static_cast<double>(centres * problem.points.features());
  const double step = problem.points.is_sparse() ? screen : filter_cost + screen / bounds_speedup;
  return static_cast<double>(problem.size()) *
             (2 * screen + exact + step * static_cast<double>(iterations)) +
         (dense_centres + iteration_overhead) * static_cast<double>(iterations + 2);
}

Index coreset_size(Index points, Index centres) {
  return std::max(std::clamp<Index>(points / 8, 4096, 16384), 256 * centres);
}

std::vector<double> sum_by_cluster(const Partition& partition, std::span<const double> values) {
  std::vector<double> sums(partition.centres.rows());
  for (std::size_t i = 0; i < partition.labels.size(); ++i) {
    sums[partition.labels[i]] += values.empty() ? 1 : values[i];
  }
  return sums;
}

std::vector<Index> argsort(const std::vector<double>& values) {
  std::vector<Index> order = sequence(std::ssize(values));
  std::ranges::stable_sort(order, {}, [&](Index i) { return values[i]; });
  return order;
}

// A coreset by importance sampling: far points and those of small clusters are likelier, and are
// weighted by the inverse of their probability.
Problem coreset_of(const Problem& problem, const Partition& partition, Random& random,
                   const Job& job) {
  const std::vector<double> masses = sum_by_cluster(partition, problem.weights);
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  const auto centres = static_cast<double>(masses.size());
  const auto wanted = static_cast<double>(coreset_size(problem.size(), std::ssize(masses)));
  std::vector<Index> rows;
  std::vector<double> weights;
  for (Index i = 0; i < problem.size(); ++i) {
    const double weight = problem.weight(i);
    const double share = partition.errors[i] / partition.inertia + weight / total +
                         weight / masses[partition.labels[i]] / centres;
    const double probability = std::min(wanted * share / 3, 1.0);
    if (random.uniform() >= probability) continue;
    rows.push_back(problem.points.source(i));
    weights.push_back(weight / probability);
  }
  return {{problem.points.frame(), problem.points.table(), std::move(rows), job},
          std::move(weights),
          problem.bounds_per_point,
          problem.spherical};
}

// A breathing cycle adds centres where the error is largest, then removes as many of least utility.
// A cycle that gains nothing makes the next one shallower.
class Breathing {
 public:
  Breathing(const Problem& problem, Partition start, Index max_iter, Random& random, const Job& job)
      : problem_(problem),
        best_(std::move(start)),
        max_iter_(max_iter),
        random_(random),
        job_(job) {}

  Partition run(double budget) && {
    const Index count = best_.centres.rows();
    const Index deepest =
        std::min({std::max<Index>(count / 12, 5), count, problem_.size() - count});
    Stage stage(job_, "breathing k-means", budget);
    Index depth = deepest;
    bool is_new = true;
    for (Index failures = 0; deepest > 0 && best_.inertia > 0 && !job_.out_of_time();) {
      if (spent_ > (depth > 0 ? budget : idle_budget) || failures >= 40) break;
      if (is_new && !may_gain()) break;
      Partition found = breathe(depth > 0 ? depth : 1 + random_.below(deepest), depth > 0);
      if (found.inertia > best_.inertia * (1 - 1e-4)) {
        depth -= std::min(depth, depth / 3 + 1);
        ++failures;
      }
      is_new = found.inertia < best_.inertia * (1 - 1e-4);
      if (found.inertia < best_.inertia) best_ = std::move(found);
      stage.reach(spent_);
    }
    best_.iterations = longest_;
    best_.skipped_last = false;
    return std::move(best_);
  }

 private:
  // Not if every centre is missed by more than a split of any cluster could gain, which is its
  // whole error. Small tables are searched anyway.
  bool may_gain() const {
    if (problem_.size() <= max_hartigan_points || best_.centres.rows() < 3) return true;
    return std::ranges::min(utilities(best_)) <
           std::ranges::max(sum_by_cluster(best_, best_.errors));
  }

  Partition breathe(Index depth, bool greedy) {
    const Partition larger = lloyd(breathe_in(depth, greedy));
    if (job_.out_of_time()) return best_;
    Matrix<double> centres = breathe_out(larger, depth);
    return job_.out_of_time() ? best_ : lloyd(std::move(centres));
  }

  Partition lloyd(Matrix<double> centres) {
    // An iteration that moves them less gains about a hundred-thousandth of the inertia.
    const Index count = centres.rows();
    const double shift_tol = 1e-5 * static_cast<double>(count) * best_.inertia / total_weight_;
    Partition found = run_lloyd(problem_, std::move(centres), {max_iter_, shift_tol}, job_);
    spent_ += run_cost(problem_, count, found.iterations);
    longest_ = std::max(longest_, found.reported_iterations());
    return found;
  }

  // A new centre is a point drawn by its error: from each of the worst clusters, or from anywhere.
  Matrix<double> breathe_in(Index more, bool greedy) {
    const Index count = best_.centres.rows();
    const std::vector<double> errors = sum_by_cluster(best_, best_.errors);
    const std::vector<Index> order = argsort(errors);
    std::vector<double> left(count, -1);
    for (Index k = 0; k < more; ++k) {
      const Index cluster = greedy ? order[count - 1 - k] : draw(errors, random_);
      left[cluster] = random_.uniform() * errors[cluster];
    }
    std::vector<Index> added;
    for (Index i = 0; i < problem_.size(); ++i) {
      double& level = left[best_.labels[i]];
      if (level < 0) continue;
      level -= best_.errors[i];
      if (level < 0) added.push_back(i);
    }
    while (std::ssize(added) < more) added.push_back(draw(best_.errors, random_));
    Matrix<double> centres(count + more, best_.centres.cols());
    copy(best_.centres.view(), centres.view().middle_rows(0, count));
    copy(problem_.points.pick(added).view(), centres.view().middle_rows(count, more));
    return centres;
  }

  // Two close centres each have little utility, so the nearest to one that goes is frozen.
  Matrix<double> breathe_out(const Partition& partition, Index fewer) const {
    const Matrix<double>& centres = partition.centres;
    const std::vector<Index> order = argsort(utilities(partition));
    std::vector<Index> kept = sequence(centres.rows());
    std::vector<bool> frozen(centres.rows());
    Index freezable = centres.rows() - fewer;
    for (auto next = order.begin(); std::ssize(kept) > centres.rows() - fewer; ++next) {
      if (frozen[*next]) continue;
      std::erase(kept, *next);
      const Index nearest = std::ranges::min(kept, {}, [&](Index other) {
        return problem_.points.frame().squared_distance(centres.row(*next), centres.row(other));
      });
      if (!frozen[nearest] && freezable-- > 0) frozen[nearest] = true;
    }
    return pick_rows(centres, kept);
  }

  // The utility of a centre is how much the inertia would rise without it.
  std::vector<double> utilities(const Partition& partition) const {
    const Points& points = problem_.points;
    const Centres centres(points, partition.centres, {}, job_);
    std::vector<double> losses(points.size());
    const double cost = problem_.screen_cost(centres.size());
    const Blocks blocks{points.size(), std::clamp<Index>(static_cast<Index>(1e7 / cost), 6, 1024)};
    parallel_for(job_, blocks, work_of_nanoseconds(cost * static_cast<double>(points.size())),
                 [&](Range rows) {
                   NearestCentreCheck check(points, centres);
                   check.screen(sequence(rows.count, rows.first), [&](Index i, float* lower) {
                     lower[partition.labels[i]] = std::numeric_limits<float>::infinity();
                     const double second =
                         check.squared_distance(i, check.nearest(i, lower).centre);
                     losses[i] = problem_.weight(i) * second - partition.errors[i];
                   });
                 });
    return sum_by_cluster(partition, losses);
  }

  const Problem& problem_;
  Partition best_;
  Index max_iter_;
  Random& random_;
  const Job& job_;
  double total_weight_ = problem_.weights.empty() ? static_cast<double>(problem_.size())
                                                  : std::accumulate(problem_.weights.begin(),
                                                                    problem_.weights.end(), 0.0);
  Index longest_ = best_.reported_iterations();
  double spent_ = 0;
};

// Among a few points, one point's move shifts a centre so far that Lloyd's algorithm stops short of
// the optimum. Many restarts of Hartigan's method, on the distance matrix, do not.
Partition hartigan_restarts(const Problem& problem, const Partition& start, Index max_iter,
                            Random& random, const Job& job) {
  const Index size = problem.size();
  const Index count = start.centres.rows();
  const Matrix<double> rows = problem.points.pick(sequence(size));
  Matrix<double> gram(size, size, 0.0);
  std::vector<double> weights(size);
  for (Index i = 0; i < size; ++i) {
    job.checkpoint();
    weights[i] = problem.weight(i);
    for (Index j = 0; j < i; ++j) {
      gram(i, j) = gram(j, i) =
          -problem.points.frame().squared_distance(rows.row(i), rows.row(j)) / 2;
    }
  }
  const GramProblem small{gram, weights, count, max_iter, true};
  GramPartition best = partition_from(small, start.labels, job);
  const Index starts = std::clamp<Index>(restart_budget / (size * count), 4, 200);
  for (const Seeding seeding : {Seeding::kmeans_plus_plus, Seeding::random}) {
    GramPartition found = best_partition(small, seeding, starts / 2, random, job);
    if (found.inertia < best.inertia) best = std::move(found);
  }
  Matrix<double> centres = start.centres;
  for (Index i = 0; i < size; ++i) {
    const int c = best.labels[i];
    for (Index j = 0; j < rows.cols(); ++j) {
      centres(c, j) += weights[i] / best.masses[c] * (rows(i, j) - start.centres(c, j));
    }
  }
  Partition found = run_lloyd(problem, std::move(centres), {max_iter}, job);
  if (start.iterations > found.iterations) found.skipped_last = false;
  found.iterations = std::max(found.iterations, start.iterations);
  return found.inertia < start.inertia ? found : start;
}

Matrix<double> sorted_rows(const Matrix<double>& centres) {
  std::vector<Index> order = sequence(centres.rows());
  std::ranges::stable_sort(order, [&](Index a, Index b) {
    return std::lexicographical_compare(centres.row(a), centres.row(a + 1), centres.row(b),
                                        centres.row(b + 1));
  });
  return pick_rows(centres, order);
}

}  // namespace

bool refines_on_coreset(const Problem& problem, Index centres) {
  return problem.size() > 2 * coreset_size(problem.size(), centres);
}

Partition refine(const Problem& problem, Partition start, Index max_iter, Random& random,
                 const Job& job) {
  const Index count = start.centres.rows();
  const double budget = std::max(min_budget, run_cost(problem, count, budget_iterations));
  if (count > 1 && start.inertia > 0 && refines_on_coreset(problem, count)) {
    const Problem coreset = coreset_of(problem, start, random, job);
    start = run_lloyd(coreset, std::move(start.centres), {max_iter}, job);
    start = Breathing(coreset, std::move(start), max_iter, random, job).run(budget);
  } else if (count > 1 && start.inertia > 0) {
    start = Breathing(problem, std::move(start), max_iter, random, job).run(budget);
    if (job.out_of_time()) return start;
    if (problem.size() <= max_hartigan_points &&
        problem.size() * problem.points.features() <= max_hartigan_entries) {
      start = hartigan_restarts(problem, start, max_iter, random, job);
    }
  }
  return {.centres = sorted_rows(start.centres), .labels = {}, .iterations = start.iterations};
}

}  // namespace dmx::cluster
