#include "neighbors/kd_tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/rows.hpp"

namespace dmx {
namespace {

constexpr double absent = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

// Building a tree pays for more queries than this.
constexpr Index max_brute_force_queries = 64;
// Brute force reads each leaf once for many queries, and so about this many times as fast.
constexpr Index brute_force_speedup = 4;
// With so few features, or fewer leaves, pruning is taken to pay without a trial.
constexpr Index max_untried_features = 8;
constexpr Index min_tried_leaves = 64;

struct Keyed {
  double key;
  Index id;
};

// The feature of largest variance, estimated on a few of the points.
Index widest_feature(ConstView<double> points, std::span<const Keyed> part) {
  std::array<double, KdTree::max_features> sums{};
  std::array<double, KdTree::max_features> squares{};
  const double* first = points.row(part[0].id);
  double count = 0;
  for (std::size_t i = 0; i < part.size(); i += part.size() / 64 + 1, ++count) {
    const double* point = points.row(part[i].id);
    for (Index j = 0; j < points.cols; ++j) {
      sums[j] += point[j] - first[j];
      squares[j] += (point[j] - first[j]) * (point[j] - first[j]);
    }
  }
  for (Index j = 0; j < points.cols; ++j) squares[j] -= sums[j] * sums[j] / count;
  return std::max_element(squares.begin(), squares.begin() + points.cols) - squares.begin();
}

// Quickselect, like std::nth_element but with no branch on the keys to mispredict.
void select(std::span<Keyed> part, Index rank) {
  for (int tries = 0; part.size() > 8 && tries < 48; ++tries) {
    const Index size = std::ssize(part);
    const double a = part[size / 4].key;
    const double b = part[size / 2].key;
    const double pivot = std::clamp(part[3 * size / 4].key, std::min(a, b), std::max(a, b));
    Index below = 0;
    for (Keyed& item : part) {
      const bool goes = item.key < pivot;
      std::swap(item, part[below]);
      below += static_cast<Index>(goes);
    }
    if (below == rank) return;
    if (below == 0) break;
    part = rank < below ? part.first(below) : part.subspan(below);
    if (rank > below) rank -= below;
  }
  std::ranges::nth_element(part, part.begin() + rank, {}, &Keyed::key);
}

// Puts a power of two of leaves first, so that every node of the tree is one part. Gives its size.
Index split(ConstView<double> points, std::span<Keyed> part, Index leaf_size) {
  const Index feature = widest_feature(points, part);
  for (Keyed& item : part) item.key = points(item.id, feature);
  const auto leaves = static_cast<std::size_t>(ceil_div(std::ssize(part), leaf_size));
  const Index first = static_cast<Index>(std::bit_floor(leaves - 1)) * leaf_size;
  select(part, first);
  return first;
}

void split_recursively(ConstView<double> points, std::span<Keyed> part, Index leaf_size) {
  if (std::ssize(part) <= leaf_size) return;
  const Index first = split(points, part, leaf_size);
  split_recursively(points, part.first(first), leaf_size);
  split_recursively(points, part.subspan(first), leaf_size);
}

}  // namespace

KdTree::KdTree(ConstView<double> points, std::vector<Index> ids, Pairing pairing, Index queries,
               const Job& job)
    : features_(points.cols),
      pairing_(pairing),
      ids_(std::move(ids)),
      slot_of_(points.rows),
      leaves_(ceil_div(std::ssize(ids_), leaf_size), features_ * leaf_size),
      tags_(leaves_.rows() * leaf_size) {
  const bool sorted =
      features_ <= max_features && leaves_.rows() > 2 && queries > max_brute_force_queries;
  if (sorted) partition(points, job);
  std::fill_n(leaves_.row(leaves_.rows() - 1), leaves_.cols(), absent);
  const Blocks blocks{std::ssize(ids_), 64 * leaf_size};
  parallel_for(job, blocks, Work(blocks.total, features_ + 8, 32), [&](Range part) {
    for (Index slot = part.first; slot < part.end(); ++slot) {
      slot_of_[ids_[slot]] = slot;
      write(slot, points.row(ids_[slot]));
    }
  });
  if (sorted) build_boxes();
  if (sorted && !pruning_pays(points, job)) levels_.clear();
}

// Counts the leaves that a few trial queries would open.
bool KdTree::pruning_pays(ConstView<double> points, const Job& job) const {
  constexpr Index trials = 16;
  if (features_ <= max_untried_features || leaves_.rows() < min_tried_leaves) return true;
  const Level& lowest = levels_.front();
  Index opened = 0;
  for (Index trial = 0; trial < trials; ++trial) {
    const Index id = ids_[(2 * trial + 1) * std::ssize(ids_) / (2 * trials)];
    Query<ByDistance> query{.point = points.row(id), .self = id};
    search(std::span(&query, 1), job);
    for (Index leaf = 0; leaf < lowest.children; ++leaf) {
      const double* box = lowest.boxes.row(leaf / fan_out) + leaf % fan_out;
      double cost = 0;
      for (Index j = 0; j < features_ && cost <= query.best.cost; ++j, box += 2 * fan_out) {
        const double gap =
            std::abs(query.point[j] - std::clamp(query.point[j], box[0], box[fan_out]));
        cost += pairing_ == Pairing::absolute_difference ? gap : gap * gap;
      }
      opened += static_cast<Index>(cost <= query.best.cost);
    }
  }
  return brute_force_speedup * opened < trials * lowest.children;
}

void KdTree::partition(ConstView<double> points, const Job& job) {
  std::vector<Keyed> items(ids_.size());
  std::ranges::transform(ids_, items.begin(), [](Index id) { return Keyed{0, id}; });
  constexpr Index one_task = 4096;
  for (std::vector<std::span<Keyed>> parts{items}; !parts.empty();) {
    std::vector<std::span<Keyed>> halves(2 * parts.size());
    const Work work(parts.size(), parts[0].size(), parts[0].size() > one_task ? 200 : 2000);
    parallel_for(job, std::ssize(parts), work, [&](Index p) {
      if (std::ssize(parts[p]) <= one_task) return split_recursively(points, parts[p], leaf_size);
      const Index first = split(points, parts[p], leaf_size);
      halves[2 * p] = parts[p].first(first);
      halves[2 * p + 1] = parts[p].subspan(first);
    });
    std::erase_if(halves, [](std::span<Keyed> part) { return part.empty(); });
    parts = std::move(halves);
  }
  std::ranges::transform(items, ids_.begin(), &Keyed::id);
}

void KdTree::write(Index slot, const double* point) {
  double* values = leaves_.row(slot / leaf_size) + slot % leaf_size;
  for (Index j = 0; j < features_; ++j) values[j * leaf_size] = point[j];
}

void KdTree::build_boxes() {
  for (Index children = leaves_.rows(); children > 1; children = ceil_div(children, fan_out)) {
    const Index nodes = ceil_div(children, fan_out);
    Level level{
        children, {nodes, 2 * fan_out * features_, 0.0}, std::vector<double>(nodes * fan_out)};
    const bool lowest = levels_.empty();
    const Index width = lowest ? leaf_size : fan_out;
    const Index below = lowest ? std::ssize(ids_) : levels_.back().children;
    for (Index child = 0; child < children; ++child) {
      for (Index j = 0; j < features_; ++j) {
        const double* lows = lowest ? leaves_.row(child) + j * leaf_size
                                    : levels_.back().boxes.row(child) + 2 * j * fan_out;
        const double* highs = lowest ? lows : lows + fan_out;
        double low = infinity;
        double high = -infinity;
        for (Index k = 0; k < std::min(width, below - child * width); ++k) {
          low = std::min(low, lows[k]);
          high = std::max(high, highs[k]);
        }
        double* box = level.boxes.row(child / fan_out) + 2 * j * fan_out + child % fan_out;
        box[0] = low;
        box[fan_out] = high;
      }
    }
    levels_.push_back(std::move(level));
  }
}

void KdTree::put_in_order(std::vector<Index>& ids) const {
  if (64 * ids.size() < ids_.size()) return;
  std::vector<char> listed(ids_.size());
  for (const Index id : ids) listed[slot_of_[id]] = 1;
  for (std::size_t slot = 0, k = 0; k < ids.size(); k += listed[slot++]) ids[k] = ids_[slot];
}

std::vector<Index> KdTree::renumber() {
  slot_of_ = sequence(std::ssize(ids_));
  return std::exchange(ids_, slot_of_);
}

double KdTree::query_cost() const {
  const auto size = static_cast<double>(ids_.size());
  const auto features = static_cast<double>(features_);
  // A query is taken to measure so many points, doubled for every three features.
  constexpr double base_points = 200;
  const double measured =
      levels_.empty() ? size : std::min(size, base_points * std::exp2(features / 3));
  return 4 * measured * (features + 4);
}

void KdTree::move(Index id, const double* point, double tag) {
  const Index slot = slot_of_[id];
  write(slot, point);
  tags_[slot] = tag;
  Index child = slot / leaf_size;
  for (Level& level : levels_) {
    double* box = level.boxes.row(child / fan_out) + child % fan_out;
    for (Index j = 0; j < features_; ++j, box += 2 * fan_out) {
      box[0] = std::min(box[0], point[j]);
      box[fan_out] = std::max(box[fan_out], point[j]);
    }
    child /= fan_out;
  }
}

void KdTree::remove(Index id) {
  const Index slot = slot_of_[id];
  leaves_(slot / leaf_size, slot % leaf_size) = absent;
  ids_[slot] = -1;
}

}  // namespace dmx
