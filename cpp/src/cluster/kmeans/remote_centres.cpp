#include "cluster/kmeans/remote_centres.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/vector.hpp"

namespace dmx::cluster {
namespace {

// A centre is remote if its cluster has at most this share of the mean size, and the centres of all
// larger ones are so many usual radii away.
constexpr double small_share = 0.25;
constexpr float remote_radii = 4;
constexpr double min_deferred_radii = 1.0 / 16;  // Less drift does little harm.
constexpr Index sampled_per_centre = 64;

}  // namespace

std::vector<bool> RemoteCentres::small_clusters() const {
  const Index count = centres_.size();
  const Index step = ceil_div(points_.size(), sampled_per_centre * count);
  std::vector<double> sizes(count);
  // The offsets keep the sample out of step with any period of the rows.
  for (Index k = 0; k < points_.size() / step; ++k)
    sizes[labels_[k * step + k % step]] += static_cast<double>(step);
  const double most =
      small_share * static_cast<double>(points_.size()) / static_cast<double>(count);
  std::vector<bool> is_small(count);
  for (Index c = 0; c < count; ++c) is_small[c] = sizes[c] <= most;
  return is_small;
}

std::vector<double> RemoteCentres::drift_due(std::span<const double> distances, float usual_radius,
                                             const Job& job) {
  const Index count = centres_.size();
  std::vector<double> due = std::exchange(deferred_, std::vector<double>(count));
  add_scaled(due.data(), 1.0, distances.data(), count);
  std::ranges::fill(safe_radii_, unbounded);
  std::vector<Index> movers = sequence(count);
  std::erase_if(movers, [&](Index c) { return due[c] <= min_deferred_radii * usual_radius; });
  if (movers.empty() || points_.is_sparse()) return due;
  const std::vector<bool> is_small = small_clusters();
  std::erase_if(movers, [&](Index c) { return !is_small[c]; });
  if (movers.empty()) return due;

  const Points moved(points_.frame(), centres_.values().view(), std::move(movers), job);
  const float reach = remote_radii * usual_radius;
  NearestCentreCheck(moved, centres_).screen(sequence(moved.size()), [&](Index k, float* lower) {
    job.checkpoint();
    const Index mover = moved.source(k);
    lower[centres_.slot_of(mover)] = unbounded;
    for (Index c = 0; c < count; ++c) {
      if (lower[centres_.slot_of(c)] <= reach * reach && !is_small[c]) return;
    }
    std::swap(due[mover], deferred_[mover]);
    for (Index c = 0; c < count; ++c) {
      const float distance = std::sqrt(std::max(lower[centres_.slot_of(c)], 0.0F));
      safe_radii_[c] = std::min(safe_radii_[c], distance / 2 * (1 - bound_rounding));
    }
  });
  return due;
}

}  // namespace dmx::cluster
