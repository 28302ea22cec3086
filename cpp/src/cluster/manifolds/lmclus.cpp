#include "cluster/manifolds/lmclus.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cluster/manifolds/sampling.hpp"

namespace dmx::cluster {
namespace {

constexpr int max_depth = 8;

// Whether the flat of the first `dimension` axes takes in other clusters: it holds many points far
// out along its last axis, and those are the whole cloud, or stand apart from the `lower` flat.
bool absorbs_others(const Pca& pca, Cloud cloud, Index dimension, Index lower, Index least_rows) {
  const std::vector<double>& variances = pca.flat.variances;
  const double off = pca.total - std::reduce(variances.begin(), variances.begin() + dimension);
  const double bound = std::max(9 * off, std::pow(pca.min_length(), 2));
  const Matrix<double> parts = pca.flat.resolve(cloud, dimension);
  const std::vector<Index> held =
      positions_within({parts.row(dimension), parts.row(dimension + 1)}, bound);
  const auto far_out = std::ranges::count_if(held, [&](Index i) {
    return std::pow(parts(dimension - 1, i), 2) > 16 * variances[dimension - 1];
  });
  if (2 * far_out < least_rows) return false;
  if (20 * std::ssize(held) >= 19 * cloud.cols) return true;
  if (lower == dimension) return false;
  Pca thinner = pca;
  thinner.flat.dimension = lower;
  return separating_threshold(thinner, thinner.flat.distances(pick_points(cloud, held)), least_rows)
      .has_value();
}

// Whether the columns are more peaked than flat. Their kurtosis is 3 if normal, and 1.8 if uniform.
bool is_peaked(Cloud points) {
  double sum = 0;
  double columns = 0;
  for (Index j = 0; j < points.rows; ++j) {
    const std::span<const double> values(points.row(j), points.cols);
    const auto mean_of = [&](auto term) {
      return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), term) /
             static_cast<double>(points.cols);
    };
    const double mean = values[0] + mean_of([&](double value) { return value - values[0]; });
    const double variance = mean_of([&](double value) { return std::pow(value - mean, 2); });
    if (variance == 0) continue;
    sum += mean_of([&](double value) { return std::pow(std::pow(value - mean, 2) / variance, 2); });
    ++columns;
  }
  // A small sample shows less than its source has.
  const auto size = static_cast<double>(points.cols);
  return sum * (size + 1) > 2.4 * columns * (size - 1);
}

class Lmclus {
 public:
  Lmclus(Cloud cloud, FlatSearch& search)
      : cloud_(cloud), search_(search), left_(sequence(cloud.cols)) {}

  // Splits what is left, then its near side, until that splits no more, and takes that side.
  bool take_separable() {
    Separation found{0, left_};
    int depth = 0;
    for (; depth < max_depth; ++depth) {
      const std::optional<Separation> inner =
          find_separation(pick_points(cloud_, found.near), search_);
      if (!inner) break;
      found = {inner->dimension, pick(found.near, inner->near)};
    }
    if (depth > 0) take(std::move(found.near), found.dimension);
    return depth > 0;
  }

  // Nothing stands apart from the last cluster, so it must show itself by its own shape.
  void take_rest_if_thin() {
    if (std::ssize(left_) < search_.least_rows) return;
    std::vector<Index> core = left_;
    const Pca pca = Pca::trimmed(cloud_, core, search_.max_dim, search_.job);
    if (choose_dimension(pca, cloud_, 0, search_.least_rows) > 0) take(left_, 0);
  }

  void take_point_masses(std::span<const Index> repeats, Index min_repeats) {
    for (const Index i : left_) {
      if (repeats[i] >= min_repeats) groups_.push_back({{i}});
    }
    std::erase_if(left_, [&](Index i) { return repeats[i] >= min_repeats; });
  }

  void take_rest_unless_uniform(std::span<const Index> repeats) {
    if (std::ssize(left_) < search_.least_rows) return;
    if (!groups_.empty() || is_peaked(pick_points(cloud_, repeated(left_, repeats))))
      take(left_, 0);
  }

  Index left() const { return std::ssize(left_); }
  std::vector<Group> groups() && { return std::move(groups_); }

 private:
  // Whether a ball about some points would hold few others.
  bool fits_a_ball(RowList members) const {
    const Pca ball = Pca::of(cloud_, members, 0, search_.job);
    const std::vector<double> distances = ball.flat.distances(pick_points(cloud_, left_));
    const double radius = std::ranges::max(ball.flat.distances(pick_points(cloud_, members)));
    return 4 * positions_within(distances, radius).size() <= 5 * members.size();
  }

  // Fits a flat to the near side, and gives it all that is left within its threshold.
  void take(std::vector<Index> members, Index drawn) {
    const Pca core = Pca::trimmed(cloud_, members, search_.max_dim, search_.job);
    if (core.eigengaps().empty() && fits_a_ball(members)) drawn = 0;
    Group group{std::move(members), choose_dimension(core, cloud_, drawn, search_.least_rows)};
    std::vector<double> distances;
    double threshold = 0;
    for (int round = 0; round < 2; ++round) {
      const Pca pca = Pca::of(cloud_, group.members, group.dimension, search_.job);
      distances = pca.flat.distances(cloud_);
      const std::vector<double> of_left = pick(distances, left_);
      const double cut = separating_threshold(pca, of_left, search_.least_rows).value_or(unlimited);
      threshold = std::min(pca.distance_bound(cloud_, group.members), cut);
      group.limit = 1.5 * cut;  // In the end its tail is shared with other flats by likelihood.
      group.members = pick(left_, positions_within(of_left, threshold));
    }
    std::erase_if(left_, [&](Index i) { return distances[i] <= threshold; });
    // What surrounds a cluster, and has no more dimensions than it, is its background.
    const auto decile = [&](const Group& of, Index tenths) {
      return order_statistic(pick(distances, of.members), std::ssize(of.members) * tenths / 10);
    };
    const bool background = std::ranges::any_of(groups_, [&](const Group& other) {
      return other.dimension >= group.dimension && decile(other, 5) <= decile(group, 9);
    });
    if (!background) groups_.push_back(std::move(group));
  }

  Cloud cloud_;
  FlatSearch& search_;
  std::vector<Index> left_;
  std::vector<Group> groups_;
};

}  // namespace

Index choose_dimension(const Pca& pca, Cloud cloud, Index least, Index least_rows) {
  const std::vector<Index> eigengaps = pca.eigengaps();
  for (const Index gap : eigengaps) {
    if (gap <= least || !absorbs_others(pca, cloud, gap, std::ranges::min(eigengaps), least_rows))
      return gap;
  }
  return least;
}

std::vector<Group> lmclus(Cloud cloud, std::span<const Index> repeats, Index min_repeats,
                          FlatSearch& search) {
  Stage stage(search.job, "searching for manifolds", static_cast<double>(cloud.cols));
  Lmclus finder(cloud, search);
  while (finder.take_separable() && !search.out_of_time()) {
    stage.reach(static_cast<double>(cloud.cols - finder.left()));
  }
  finder.take_rest_if_thin();
  finder.take_point_masses(repeats, min_repeats);
  finder.take_rest_unless_uniform(repeats);
  std::vector<Group> groups = std::move(finder).groups();
  std::ranges::stable_sort(groups, std::greater(),
                           [](const Group& group) { return group.members.size(); });
  return groups;
}

}  // namespace dmx::cluster
