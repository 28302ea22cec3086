#include "auto_kernel/partition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace dmx::auto_kernel {
namespace {

constexpr Index most_judged_points = 4096;
// A leaf may pass its size by this factor, which lets a split move to the end of a run of ties.
constexpr double leaf_slack = 1.15;

struct Cut {
  double score = 0;
  Index feature = 0;
  double threshold = INFINITY;
};

// The cut between two distinct values that comes nearest to this share of them.
Cut cut_of(const ArdKernel& kernel, Index feature, std::vector<double>& values, double share) {
  std::ranges::sort(values);
  const Index count = std::ssize(values);
  const auto wanted = static_cast<Index>(share * static_cast<double>(count));
  const auto ties = std::ranges::equal_range(values, values[wanted]);
  const Index before = ties.begin() - values.begin();
  const Index after = ties.end() - values.begin();
  const Index left =
      after == count || (before > 0 && wanted - before <= after - wanted) ? before : after;
  if (left == 0) return {};
  const auto size = static_cast<double>(left);
  const auto rest = static_cast<double>(count - left);
  const double low = std::accumulate(values.begin(), values.begin() + left, 0.0) / size;
  const double high = std::accumulate(values.begin() + left, values.end(), 0.0) / rest;
  return {size * rest * kernel.distance(feature, low, high), feature,
          std::midpoint(values[left - 1], values[left])};
}

struct Splitter {
  const ArdKernel& kernel;
  ConstView<double> points;
  Index leaf_size;
  const Job& job;
  Partition& partition;

  Cut best_cut(std::span<const Index> members, double share) const {
    const Index count = std::min<Index>(std::ssize(members), most_judged_points);
    std::vector<double> values(count);
    Cut best;
    for (Index j = 0; j < kernel.features(); ++j) {
      job.checkpoint();
      for (Index i = 0; i < count; ++i)
        values[i] = points(j, members[i * std::ssize(members) / count]);
      const Cut cut = cut_of(kernel, j, values, share);
      if (cut.score > best.score) best = cut;
    }
    return best;
  }

  Index split(std::span<Index> members) {
    const auto size = static_cast<double>(members.size());
    if (size <= leaf_slack * static_cast<double>(leaf_size)) {
      partition.starts.push_back(partition.starts.back() + std::ssize(members));
      return -partition.leaves();
    }
    const Index leaves = ceil_div(std::ssize(members), leaf_size);
    const Index left_leaves = leaves / 2;
    const Cut cut =
        best_cut(members, static_cast<double>(left_leaves) / static_cast<double>(leaves));
    // Points that no feature tells apart are halved, and new ones go left.
    std::size_t left = members.size() / 2;
    if (cut.score > 0) {
      const auto is_left = [&](Index i) { return points(cut.feature, i) <= cut.threshold; };
      const auto below = members.size() - std::ranges::stable_partition(members, is_left).size();
      if (below < members.size()) left = below;
    }
    const Index node = std::ssize(partition.thresholds);
    partition.thresholds.push_back(cut.threshold);
    partition.splits.insert(partition.splits.end(), {cut.feature, 0, 0});
    const Index first = split(members.first(left));
    const Index second = split(members.subspan(left));
    partition.splits[3 * node + 1] = first;
    partition.splits[3 * node + 2] = second;
    return node;
  }
};

}  // namespace

Partition Partition::of(const ArdKernel& kernel, ConstView<double> points,
                        std::vector<Index> members, Index leaf_size, const Job& job) {
  Partition partition;
  Splitter{kernel, points, leaf_size, job, partition}.split(members);
  partition.order = std::move(members);
  return partition;
}

}  // namespace dmx::auto_kernel
