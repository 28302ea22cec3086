// DIANA, divisive analysis (Kaufman and Rousseeuw, 1990). A cluster splits at the height of its
// diameter. The member farthest from the rest, on average, starts a splinter group, and the one
// that most prefers that group joins it, while any does.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "cluster/hierarchy/divisive.hpp"
#include "cluster/hierarchy/linkages.hpp"
#include "linalg/vector.hpp"
#include "neighbors/metric.hpp"

namespace dmx::cluster {
namespace {

// The distances among the members of one cluster, from their points or from a matrix.
class PairwiseDistances {
 public:
  struct Source {
    const Matrix<double>* points;
    Metric metric;
    const CondensedDistances* matrix;
  };

  PairwiseDistances(Source source, RowList members) : source_(source), members_(members) {
    if (source.points == nullptr) return;
    points_ = pick_rows(*source.points, members);
    columns_.emplace(source.metric, points_);
  }

  /// From the members `first` on, with a row of `out` for each.
  void measure(Index first, MatrixView<double> out) const {
    if (columns_) return columns_->measure(points_.view().middle_rows(first, out.rows), 0, out);
    for (Index j = 0; j < out.cols; ++j) {
      for (Index i = 0; i < out.rows; ++i) {
        out(i, j) = first + i == j ? 0 : (*source_.matrix)(members_[first + i], members_[j]);
      }
    }
  }

 private:
  Source source_;
  RowList members_;
  Matrix<double> points_;
  std::optional<DistanceColumns> columns_;
};

// Splitting off one outlier after another is common, so a large part inherits what it can.
struct Cluster {
  std::vector<Index> members;
  std::vector<double> sums = {};  // Of each member's distances to all. None, if they are unknown.

  // For the diameter, each member covers its distances to those that were more central, which leave
  // later. Its bound is at least the largest of them.
  std::vector<double> ranks = {};
  std::vector<double> bounds = {};

  // When the sums were last taken whole.
  Index first_size = 0;
  double first_top = 0;

  Index size() const { return std::ssize(members); }

  Cluster part(RowList positions, const std::vector<double>& new_sums) const {
    Cluster child{pick(members, positions)};
    if (child.size() < 64 || 4 * child.size() < 3 * first_size) return child;
    std::vector<double> inherited = pick(new_sums, positions);
    if (1024 * std::ranges::max(inherited) < first_top) return child;  // Too much has cancelled.
    return {std::move(child.members), std::move(inherited), pick(ranks, positions),
            pick(bounds, positions),  first_size,           first_top};
  }
};

void sum_distances(Cluster& cluster, const PairwiseDistances& distances, const Job& job) {
  const Index size = cluster.size();
  cluster.sums.resize(size);
  cluster.bounds.resize(size);
  parallel_for(job, Blocks{size, 6}, Work(size, size, 64), [&](Range part) {
    Matrix<double> rows(part.count, size);
    distances.measure(part.first, rows);
    for (Index i = 0; i < part.count; ++i) {
      simd::Vector<double> sum{};
      simd::Vector<double> most{};
      simd::for_each_vector<double>(size, [&](auto get, auto) {
        sum += get(rows.row(i));
        most = simd::max(most, get(rows.row(i)));
      });
      cluster.sums[part.first + i] = simd::sum(sum);
      cluster.bounds[part.first + i] = simd::largest(most);
    }
  });
  cluster.ranks = cluster.sums;
  cluster.first_size = size;
  cluster.first_top = std::ranges::max(cluster.sums);
}

double diameter_of(Cluster& cluster, const PairwiseDistances& distances, const Job& job) {
  Matrix<double> row(1, cluster.size());
  double diameter = 0;
  while (true) {
    job.checkpoint();
    const Index i = std::ranges::max_element(cluster.bounds) - cluster.bounds.begin();
    if (cluster.bounds[i] <= diameter) return diameter;
    distances.measure(i, row);
    double bound = 0;
    for (Index j = 0; j < cluster.size(); ++j) {
      diameter = std::max(diameter, row(0, j));
      if (cluster.ranks[j] <= cluster.ranks[i]) bound = std::max(bound, row(0, j));
    }
    cluster.bounds[i] = bound;
  }
}

// The first member whose value is the largest, or within rounding of it.
Index first_best(const std::vector<double>& values, double rounding) {
  auto most = simd::broadcast(values[0]);
  Index j = 0;
  for (; j + simd::lanes<double> <= std::ssize(values); j += simd::lanes<double>) {
    most = simd::max(most, simd::load(&values[j]));
  }
  double top = simd::largest(most);
  for (; j < std::ssize(values); ++j) top = std::max(top, values[j]);
  return std::ranges::find_if(values, [=](double value) { return value >= top - rounding; }) -
         values.begin();
}

std::pair<Cluster, Cluster> split(const Cluster& cluster, const PairwiseDistances& distances,
                                  double diameter, const Job& job) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Index size = cluster.size();
  const double rounding = 1e-14 * diameter;
  std::vector<double> to_splinter(size);
  std::vector<double> open = cluster.sums;  // Minus infinity for those that have left.
  std::vector<double> gains(size);
  Matrix<double> row(1, size);
  Index leaver = first_best(cluster.sums, rounding * static_cast<double>(size));
  for (Index left = 1;; ++left) {
    job.checkpoint();
    distances.measure(leaver, row);
    add_scaled(to_splinter.data(), 1.0, row.data(), size);
    open[leaver] = -infinity;
    if (left == size - 1) break;
    const double per_rest = 1 / static_cast<double>(size - left - 1);
    const double per_splinter = 1 / static_cast<double>(left);
    for (Index j = 0; j < size; ++j) {
      gains[j] = (open[j] - to_splinter[j]) * per_rest - to_splinter[j] * per_splinter;
    }
    leaver = first_best(gains, rounding);
    if (gains[leaver] <= rounding) break;
  }
  std::vector<Index> splinter;
  std::vector<Index> rest;
  for (Index j = 0; j < size; ++j) (open[j] == -infinity ? splinter : rest).push_back(j);
  add_scaled(open.data(), -1.0, to_splinter.data(), size);
  return {cluster.part(splinter, to_splinter), cluster.part(rest, open)};
}

// Gives the parts that are left to divide.
std::vector<Cluster> divide(Cluster cluster, PairwiseDistances::Source source, Merges& splits,
                            const Job& job) {
  const PairwiseDistances distances(source, cluster.members);
  const bool fresh = cluster.sums.empty();
  if (fresh) sum_distances(cluster, distances, job);
  const double diameter =
      fresh ? std::ranges::max(cluster.bounds) : diameter_of(cluster, distances, job);
  if (diameter == 0) {
    for (Index j = cluster.size() - 1; j > 0; --j)
      splits.push_back({cluster.members[0], cluster.members[j], 0});
    return {};
  }
  auto [splinter, rest] = split(cluster, distances, diameter, job);
  splits.push_back({splinter.members[0], rest.members[0], diameter});
  std::vector<Cluster> parts;
  if (splinter.size() > 1) parts.push_back(std::move(splinter));
  if (rest.size() > 1) parts.push_back(std::move(rest));
  return parts;
}

Merges divide_all(PairwiseDistances::Source source, Index size, const Job& job) {
  const auto step = [&](Cluster cluster, Merges& splits, const Job& share) {
    return divide(std::move(cluster), source, splits, share);
  };
  const auto cost = [](const Cluster& cluster) { return 64 * std::pow(cluster.size(), 2); };
  return divide_by_levels(Cluster{sequence(size)}, step, cost, job);
}

}  // namespace

Merges diana(const Matrix<double>& points, Metric metric, const Job& job) {
  return divide_all({&points, metric, nullptr}, points.rows(), job);
}

Merges diana(const CondensedDistances& distances, const Job& job) {
  return divide_all({nullptr, Metric::precomputed, &distances}, distances.size(), job);
}

}  // namespace dmx::cluster
