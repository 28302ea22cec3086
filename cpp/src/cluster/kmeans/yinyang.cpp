#include "cluster/kmeans/yinyang.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace dmx::cluster {
namespace {

using Vector = simd::Vector<float>;
constexpr Index lanes = Centres::lanes;

// From so many features, a distance costs enough for each centre to be worth a bound of its own.
constexpr Index min_elkan_features = 64;
constexpr Index max_groups = 128;
// Every iteration reads all bounds. Beyond this many points times centres they outgrow the caches,
// and groups are widened.
constexpr Index max_cached_pairs = 30'000'000;
// A block of points stays in the second-level cache, and takes milliseconds at most.
constexpr double max_block_entries = 1e5;
constexpr double max_block_nanoseconds = 1e7;
constexpr double bounds_per_ns = 12;  // An estimate for the global filter.

// Sparse rows meet all centres almost as quickly as a few, so they have one group.
Index group_width(const Problem& problem, Index centres) {
  if (problem.points.is_sparse()) return round_up(centres, lanes);
  if (problem.points.features() >= min_elkan_features && centres <= problem.bounds_per_point)
    return 1;
  const Index step = problem.size() * centres > max_cached_pairs ? 16 : lanes;
  return round_up(ceil_div(centres, std::min<Index>(problem.bounds_per_point, max_groups)), step);
}

Centres grouped(const Points& points, Matrix<double> start, Index width, const Job& job) {
  std::vector<Index> order = sequence(start.rows());
  group_centres(points.frame(), start, order, width);
  return {points, std::move(start), std::move(order), job};
}

// Which of a vector of groups may hold a centre within the radius.
auto overlaps(const float* bounds, const float* drift, float radius) {
  return simd::load(bounds) - simd::load(drift) <= radius;
}

}  // namespace

YinyangBounds::YinyangBounds(const Problem& problem, Matrix<double> start, std::vector<int>& labels,
                             const Job& job)
    : problem_(problem),
      points_(problem.points),
      labels_(labels),
      job_(job),
      width_(group_width(problem, start.rows())),
      centres_(grouped(points_, std::move(start), width_, job)),
      groups_(ceil_div(centres_.size(), width_)),
      block_bits_(std::clamp(
          std::ilogb(std::min(max_block_entries / static_cast<double>(row_cost(points_.table())),
                              max_block_nanoseconds / problem.screen_cost(centres_.size()))),
          4, 10)),
      upper_(points_.size(), 1),
      lower_(points_.size() * groups_ + ((points_.size() >> block_bits_) + 1) * lanes, 1),
      centre_drift_(centres_.size()),
      group_drift_(round_up(groups_, lanes), -unbounded),
      last_cost_(static_cast<double>(points_.size()) * problem.screen_cost(centres_.size())) {
  std::fill_n(group_drift_.begin(), groups_, 0.0F);
  labels_.resize(points_.size());
  for_each_block(last_cost_, [&](Range block, Scratch& scratch) {
    std::fill_n(lower(block.end() - 1) + groups_, lanes, 0.0F);
    full_search(sequence(block.count, block.first), scratch, nullptr);
  });
}

template <class Body>
void YinyangBounds::for_each_block(double nanoseconds, Body body) {
  const Blocks blocks{points_.size(), Index{1} << block_bits_};
  const int members = team_size(job_, blocks.count(), work_of_nanoseconds(nanoseconds));
  const Index size = std::min(blocks.size, blocks.total);
  while (std::ssize(scratch_) < members) {
    scratch_.push_back({{points_, centres_},
                        std::vector<Index>(size),
                        std::vector<Candidate>(size),
                        Matrix<Pair>(size * max_pairs() + groups_ + 4, 1)});
  }
  run_team(job_, members, blocks.count(),
           [&](Index block, int member) { body(blocks[block], scratch_[member]); });
}

void YinyangBounds::loosen(std::span<const double> distances) {
  const auto add = [](float& drift, double distance) {
    if (distance > 0) drift = (drift + static_cast<float>(distance)) * (1 + bound_rounding);
  };
  for (Index c = 0; c < centres_.size(); ++c) add(centre_drift_[c], distances[c]);
  const std::vector<double> due = remote_.drift_due(distances, usual_radius(), job_);
  for (Index group = 0; group < groups_; ++group) {
    double most = 0;
    const Index end = std::min((group + 1) * width_, centres_.size());
    for (Index slot = group * width_; slot < end; ++slot)
      most = std::max(most, due[centres_.in_slot(slot)]);
    add(group_drift_[group], most);
  }
  // Coming back to a row costs more than measuring it, and most so if it is long, so it also meets
  // the groups that will overlap in an iteration or two.
  const double steps = width_ == 1 ? 2 : 1;
  const double total = std::accumulate(due.begin(), due.end(), 0.0);
  lookahead_ = static_cast<float>(steps * total / static_cast<double>(centres_.size()));
}

// The upper bound that seven in eight of a sample do not exceed.
float YinyangBounds::usual_radius() const {
  std::array<float, 64> radii;
  for (Index k = 0; k < std::ssize(radii); ++k) {
    const Index i = k * points_.size() / std::ssize(radii);
    radii[k] = upper_(i, 0) + centre_drift_[labels_[i]];
  }
  const auto usual = radii.begin() + std::ssize(radii) * 7 / 8;
  std::ranges::nth_element(radii, usual);
  return std::max(*usual, 0.0F);
}

void YinyangBounds::forget(Index i) {
  std::fill_n(lower(i), groups_, -unbounded);
}

void YinyangBounds::set_upper(Index i, float distance) {
  upper_(i, 0) = distance * (1 + bound_rounding) - centre_drift_[labels_[i]] * (1 - bound_rounding);
}

inline float YinyangBounds::stored_lower(float squared_distance, Index group) const {
  return (std::sqrt(simd::max(squared_distance, 0.0F)) + group_drift_[group]) *
         (1 - bound_rounding);
}

// Beyond so many groups, it is quicker for a point to meet all centres at once.
Index YinyangBounds::max_pairs() const {
  return groups_ / (width_ == 1 ? 4 : 2);
}

std::span<Index> YinyangBounds::global_filter(Range block, Scratch& scratch) {
  Index* end = scratch.points.data();
  const Index groups = groups_;
  const float* bounds = lower(block.first);
  const float* const drift = group_drift_.data();
  const float* const centre_drift = centre_drift_.data();
  const float* const safe_radii = remote_.safe_radii();
  const float* const upper = upper_.data();
  const int* const labels = labels_.data();
  for (Index i = block.first, last = block.end(); i < last; ++i, bounds += groups) {
    const float radius = upper[i] + centre_drift[labels[i]];
    auto any = overlaps(bounds, drift, radius);
    for (Index g = lanes; g < groups; g += lanes) any |= overlaps(bounds + g, drift + g, radius);
    *end = i;
    end += static_cast<Index>((simd::bits(any) | unsigned{radius >= safe_radii[labels[i]]}) != 0);
  }
  return {scratch.points.data(), end};
}

// Tightens the upper bounds, measures the groups that overlap, and keeps the points that may then
// still move.
std::span<Index> YinyangBounds::group_filter(std::span<Index> points, Scratch& scratch) {
  const std::span candidates(scratch.candidates.data(), points.size());
  tighten(points, candidates.data());
  const std::span pairs(scratch.pairs.data(), list_pairs(candidates, scratch.pairs.data()));
  width_ == 1 ? measure_centres(pairs, candidates.data())
              : measure_groups(pairs, candidates.data());
  std::size_t kept = 0;
  for (const Candidate& candidate : candidates) {
    points[kept] = candidate.point;
    kept += static_cast<std::size_t>(candidate.may_move);
  }
  return points.first(kept);
}

void YinyangBounds::tighten(RowList points, Candidate* candidates) {
  const Index count = std::ssize(points);
  const Index features = points_.features();
  const Index ahead = 1 + 192 / (features + 8);
  for (Index k = 0; k < count; ++k) {
    const Index i = points[k];
    const float* next = points_.single(points[std::min(k + ahead, count - 1)]);
    const float own =
        single_distance(points_.single(i), centres_.single(labels_[i]), features, next);
    candidates[k] = {static_cast<std::int32_t>(i),
                     static_cast<std::int32_t>(centres_.slot_of(labels_[i])),
                     points_.upper_bound(i, own), false};
  }
  for (Candidate& candidate : std::span(candidates, count)) {
    candidate.radius = std::sqrt(candidate.radius);
    set_upper(candidate.point, candidate.radius);
    candidate.may_move = candidate.radius >= remote_.safe_radii()[labels_[candidate.point]];
  }
}

YinyangBounds::Pair* YinyangBounds::list_pairs(std::span<Candidate> candidates, Pair* end) {
  const auto groups = static_cast<std::int32_t>(groups_);
  const Index most = max_pairs();
  const float* const drift = group_drift_.data();
  for (std::int32_t k = 0; k < std::ssize(candidates); ++k) {
    Pair* const first = end;
    const float* bounds = lower(candidates[k].point);
    const float radius = candidates[k].radius + lookahead_;
    for (std::int32_t base = 0; base < groups; base += 64) {
      std::uint64_t open = 0;
      for (Index g = base; g < std::min(base + 64, groups); g += lanes) {
        const std::uint64_t some = simd::bits(overlaps(bounds + g, drift + g, radius));
        open |= some << (g - base);
      }
      // Most lists are short, and writing four entries in any case saves a mispredicted branch.
      Pair* out = end;
      end += std::popcount(open);
      do {
        for (int entry = 0; entry < 4; ++entry, open &= open - 1) {
          *out++ = {k, base + std::countr_zero(open)};
        }
      } while (open != 0);
    }
    candidates[k].may_move |= end - first > most;
    end = candidates[k].may_move ? first : end;
  }
  return end;
}

void YinyangBounds::measure_centres(std::span<const Pair> pairs, Candidate* candidates) {
  for (const auto [k, slot] : pairs) {
    Candidate& candidate = candidates[k];
    if (candidate.may_move) continue;
    const float* row = points_.single(candidate.point);
    const float* centre = centres_.single(centres_.in_slot(slot));
    const float distance = single_distance(row, centre, points_.features(), row);
    const float least = points_.lower_bound(candidate.point, distance);
    lower(candidate.point)[slot] = stored_lower(least, slot);
    candidate.may_move = least <= candidate.radius * candidate.radius;
  }
}

void YinyangBounds::measure_groups(std::span<const Pair> pairs, Candidate* candidates) {
  constexpr Index together = 6;  // Each sum waits for its last term, so several go side by side.
  const Index count = std::ssize(pairs);
  const Index features = points_.features();
  const Index last_slot = centres_.slots() - lanes;
  for (Index first = 0; first < count; first += together) {
    const auto pair = [&](Index p) { return pairs[std::min(first + p, count - 1)]; };
    std::array<Vector, together> least;
    least.fill(simd::broadcast(unbounded));
    Index offset = 0;
    do {
      std::array<const float*, together> rows;
      std::array<const float*, together> panels;
      std::array<Vector, together> sums;
#pragma GCC unroll 6
      for (Index p = 0; p < together; ++p) {
        const Candidate& candidate = candidates[pair(p).candidate];
        const Index slot = std::min(pair(p).group * width_ + offset, last_slot);
        const auto own = static_cast<std::int32_t>(candidate.own_slot - slot);
        rows[p] = points_.single(candidate.point);
        panels[p] = centres_.panel(slot);
        const auto is_spare = simd::load(panels[p]) == unbounded;
        sums[p] =
            (simd::positions<float>() == own) | is_spare ? simd::broadcast(unbounded) : Vector{};
      }
      Index j = 0;
      do {
#pragma GCC unroll 6
        for (Index p = 0; p < together; ++p) {
          const Vector difference = rows[p][j] + 0.5F * simd::load(panels[p] + (j + 1) * lanes);
          sums[p] += difference * difference;
        }
      } while (++j < features);
#pragma GCC unroll 6
      for (Index p = 0; p < together; ++p) least[p] = simd::min(least[p], sums[p]);
    } while ((offset += lanes) < width_);
#pragma GCC unroll 6
    for (Index p = 0; p < together; ++p) {
      Candidate& candidate = candidates[pair(p).candidate];
      const float distance = points_.lower_bound(candidate.point, simd::smallest(least[p]));
      lower(candidate.point)[pair(p).group] = stored_lower(distance, pair(p).group);
      candidate.may_move |= distance <= candidate.radius * candidate.radius;
    }
  }
}

// Meets all centres, and sets all bounds anew.
void YinyangBounds::full_search(RowList which, Scratch& scratch, std::vector<Move>* moves) {
  scratch.check.screen(which, [&](Index i, float* screened) {
    const NearestCentreCheck::Nearest nearest = scratch.check.nearest(i, screened);
    const int before = std::exchange(labels_[i], static_cast<int>(nearest.centre));
    if (moves != nullptr && before != labels_[i])
      moves->push_back({static_cast<std::int32_t>(i), before});
    set_upper(i, std::sqrt(nearest.upper));

    const Index own = centres_.slot_of(nearest.centre);
    float* own_vector = screened + own / lanes * lanes;
    const auto is_own = simd::positions<float>() == static_cast<std::int32_t>(own % lanes);
    simd::store(own_vector, is_own ? simd::broadcast(unbounded) : simd::load(own_vector));
    float* bounds = lower(i);
    const Index groups = groups_;
    for (Index group = 0, slot = 0; width_ > 1 && group < groups; ++group) {
      const Index end = std::min(slot + width_, centres_.slots());
      Vector least = simd::load(screened + slot);
      for (slot += lanes; slot < end; slot += lanes) {
        least = simd::min(least, simd::load(screened + slot));
      }
      bounds[group] = simd::smallest(least);
    }
    const float* distances = width_ > 1 ? bounds : screened;
    for (Index group = 0; group < groups; ++group)
      bounds[group] = stored_lower(distances[group], group);
  });
}

std::vector<Move> YinyangBounds::reassign() {
  std::vector<std::vector<Move>> moves(ceil_div(points_.size(), Index{1} << block_bits_));
  std::atomic<Index> candidates = 0;
  for_each_block(last_cost_, [&](Range block, Scratch& scratch) {
    std::span<Index> points = global_filter(block, scratch);
    candidates += std::ssize(points);
    if (!points_.is_sparse()) points = group_filter(points, scratch);
    full_search(points, scratch, &moves[block.first >> block_bits_]);
  });
  last_cost_ = static_cast<double>(points_.size() * (groups_ + 24)) / bounds_per_ns +
               static_cast<double>(candidates) * 2 * problem_.screen_cost(width_);
  std::vector<Move> all;
  for (const std::vector<Move>& some : moves) all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace dmx::cluster
