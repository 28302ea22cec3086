#include "cluster/bounds.hpp"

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
constexpr float far = std::numeric_limits<float>::infinity();
constexpr float rounding = 8 * std::numeric_limits<float>::epsilon();

// Long rows take so long to measure that each centre is worth a bound of its own. Sparse ones meet
// all centres almost as quickly as a few.
Index group_width(const Problem& problem, Index centres) {
  if (problem.points.is_sparse()) return round_up(centres, lanes);
  if (problem.points.features() >= 64 && centres <= problem.bounds_per_point) return 1;
  return round_up(ceil_div(centres, std::min<Index>(problem.bounds_per_point, 128)), lanes);
}

// Halves the centres across their longest extent, until each group holds neighbours.
void gather(const Frame& frame, ConstView<double> centres, std::span<Index> part, Index width) {
  if (width == 1 || std::ssize(part) <= width) return;
  std::vector<std::pair<double, Index>> keyed(part.size());
  const auto measure_from = [&](Index origin, double kept) {
    for (std::size_t k = 0; k < part.size(); ++k) {
      const double distance = frame.squared_distance(centres.row(origin), centres.row(part[k]));
      keyed[k] = {distance - kept * keyed[k].first, part[k]};
    }
    return std::ranges::max(keyed).second;
  };
  measure_from(measure_from(measure_from(part[0], 0), 0), 1);
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, part.begin(), &std::pair<double, Index>::second);
  const Index half = ceil_div(std::ssize(part), width) / 2 * width;
  gather(frame, centres, part.first(half), width);
  gather(frame, centres, part.subspan(half), width);
}

Centres grouped(const Points& points, Matrix<double> start, Index width, const Job& job) {
  std::vector<Index> order = sequence(start.rows());
  gather(points.frame(), start, order, width);
  return {points, std::move(start), std::move(order), job};
}

float rough_distance(const float* a, const float* b, Index count) {
  std::array<Vector, 4> sums{};
  Index j = 0;
  for (; j + 4 * lanes <= count; j += 4 * lanes) {
    for (int v = 0; v < 4; ++v) {
      const Vector difference = simd::load(a + j + v * lanes) - simd::load(b + j + v * lanes);
      sums[v] += difference * difference;
    }
  }
  Vector sum = j == 0 ? Vector{} : (sums[0] + sums[1]) + (sums[2] + sums[3]);
  simd::for_each_vector<float>(count - j, [&](auto get, auto) {
    const Vector difference = get(a + j) - get(b + j);
    sum += difference * difference;
  });
  return simd::sum(sum);
}

}  // namespace

Bounds::Bounds(const Problem& problem, Matrix<double> start, std::vector<int>& labels,
               const Job& job)
    : problem_(problem),
      points_(problem.points),
      labels_(labels),
      job_(job),
      width_(group_width(problem, start.rows())),
      centres_(grouped(points_, std::move(start), width_, job)),
      groups_(ceil_div(centres_.size(), width_)),
      // A block stays in the second-level cache, and takes milliseconds at most.
      block_bits_(
          std::clamp(std::ilogb(std::min(1e5 / static_cast<double>(row_cost(points_.table())),
                                         1e7 / problem.screen_cost(centres_.size()))),
                     4, 10)),
      upper_(points_.size(), 1),
      lower_(points_.size() * groups_ + ((points_.size() >> block_bits_) + 1) * lanes, 1),
      own_travel_(centres_.size()),
      group_travel_(round_up(groups_, lanes), -far),
      last_cost_(static_cast<double>(points_.size()) * problem.screen_cost(centres_.size())) {
  std::fill_n(group_travel_.begin(), groups_, 0.0F);
  labels_.resize(points_.size());
  for_each_block(last_cost_, [&](Range block, Scratch& scratch) {
    std::fill_n(lower(block.end() - 1) + groups_, lanes, 0.0F);
    search(sequence(block.count, block.first), scratch, nullptr);
  });
}

template <class Body>
void Bounds::for_each_block(double nanoseconds, Body body) {
  const Blocks blocks{points_.size(), Index{1} << block_bits_};
  const int members = team_size(job_, blocks.count(), lasting(nanoseconds));
  while (std::ssize(scratch_) < members) scratch_.push_back({{points_, centres_}, {}, {}, {}, {}});
  run_team(job_, members, blocks.count(),
           [&](Index block, int member) { body(blocks[block], scratch_[member]); });
}

void Bounds::loosen(std::span<const double> distances) {
  const auto add = [](float& travel, double distance) {
    if (distance > 0) travel = (travel + static_cast<float>(distance)) * (1 + rounding);
  };
  for (Index group = 0; group < groups_; ++group) {
    double most = 0;
    const Index end = std::min((group + 1) * width_, centres_.size());
    for (Index slot = group * width_; slot < end; ++slot) {
      const Index centre = centres_.in_slot(slot);
      add(own_travel_[centre], distances[centre]);
      most = std::max(most, distances[centre]);
    }
    add(group_travel_[group], most);
  }
}

void Bounds::forget(Index i) {
  std::fill_n(lower(i), groups_, -far);
}

void Bounds::set_upper(Index i, float distance) {
  upper_(i, 0) = distance * (1 + rounding) - own_travel_[labels_[i]] * (1 - rounding);
}

inline float Bounds::stored_lower(float squared_distance, Index group) const {
  return (std::sqrt(simd::max(squared_distance, 0.0F)) + group_travel_[group]) * (1 - rounding);
}

inline float Bounds::rough_error(Index i, float squared_distance) const {
  return points_.slack() * (squared_distance + points_.squared_norm(i)) + Points::least_error;
}

// A bit for each of a vector of groups that may hold a centre within reach.
inline unsigned Bounds::overlaps(const float* bounds, Index first_group, float reach) const {
  const Vector distances =
      simd::load(bounds + first_group) - simd::load(&group_travel_[first_group]);
  return simd::bits(distances <= reach);
}

void Bounds::find_suspects(Range block, Scratch& scratch) {
  scratch.suspects.resize(block.count);
  Index* suspects = scratch.suspects.data();
  const Index groups = groups_;
  const float* bounds = lower(block.first);
  for (Index i = block.first; i < block.end(); ++i, bounds += groups) {
    const float reach = upper_.data()[i] + own_travel_[labels_[i]];
    unsigned any = overlaps(bounds, 0, reach);
    for (Index group = lanes; group < groups; group += lanes) any |= overlaps(bounds, group, reach);
    *suspects = i;
    suspects += static_cast<Index>(any != 0);
  }
  scratch.suspects.resize(suspects - scratch.suspects.data());
}

// Tightens the upper bounds, and lists the groups that still overlap them.
void Bounds::list_pairs(Scratch& scratch) {
  const Index count = std::ssize(scratch.suspects);
  const Index features = points_.features();
  scratch.reaches.resize(count);
  for (Index k = 0; k < count; ++k) {
    if (k + 8 < count) __builtin_prefetch(points_.rough(scratch.suspects[k + 8]));
    const Index i = scratch.suspects[k];
    const float own = rough_distance(points_.rough(i), centres_.rough(labels_[i]), features);
    scratch.reaches[k] = std::sqrt(own + rough_error(i, own));
    set_upper(i, scratch.reaches[k]);
  }

  // Beyond so many groups, it is quicker to meet all centres at once.
  const Index most = groups_ / (width_ == 1 ? 4 : 2);
  scratch.pairs.resize(count * most + round_up(groups_, lanes) + 2);
  Pair* end = scratch.pairs.data();
  for (std::int32_t k = 0; k < count; ++k) {
    Pair* const first = end;
    const float* bounds = lower(scratch.suspects[k]);
    for (std::int32_t base = 0; base < groups_; base += 64) {
      std::uint64_t open = 0;
      for (Index group = base; group < std::min<Index>(base + 64, groups_); group += lanes) {
        open |= std::uint64_t{overlaps(bounds, group, scratch.reaches[k])} << (group - base);
      }
      // Most lists are short, and writing two entries in any case saves a guess at their length.
      Pair* out = end;
      end += std::popcount(open);
      do {
        for (int twice = 0; twice < 2; ++twice, open &= open - 1) {
          *out++ = {k, base + std::countr_zero(open)};
        }
      } while (open != 0);
    }
    scratch.contested[k] = static_cast<std::uint8_t>(end - first > most);
    end = end - first > most ? first : end;
  }
  scratch.pairs.resize(end - scratch.pairs.data());
}

void Bounds::measure_centres(Scratch& scratch) {
  for (const auto [k, slot] : scratch.pairs) {
    const Index i = scratch.suspects[k];
    const float* centre = centres_.rough(centres_.in_slot(slot));
    const float distance = rough_distance(points_.rough(i), centre, points_.features());
    const float least = distance - rough_error(i, distance);
    lower(i)[slot] = stored_lower(least, slot);
    scratch.contested[k] |=
        static_cast<std::uint8_t>(least <= scratch.reaches[k] * scratch.reaches[k]);
  }
}

void Bounds::measure_groups(Scratch& scratch) {
  constexpr Index together = 4;  // Each sum waits for its last term, so several go side by side.
  const Index count = std::ssize(scratch.pairs);
  const Index features = points_.features();
  for (Index first = 0; first < count; first += together) {
    std::array<Pair, together> pairs;
    std::array<Index, together> points;
    std::array<Vector, together> least;
    for (Index p = 0; p < together; ++p) {
      pairs[p] = scratch.pairs[std::min(first + p, count - 1)];
      points[p] = scratch.suspects[pairs[p].suspect];
      least[p] = simd::broadcast(far);
    }
    for (Index offset = 0; offset < width_; offset += lanes) {
      std::array<const float*, together> rows;
      std::array<const float*, together> panels;
      std::array<Vector, together> sums;
#pragma GCC unroll 4
      for (Index p = 0; p < together; ++p) {
        const Index slot = std::min(pairs[p].group * width_ + offset, centres_.slots() - lanes);
        const auto own = static_cast<std::int32_t>(centres_.slot_of(labels_[points[p]]) - slot);
        rows[p] = points_.rough(points[p]);
        panels[p] = centres_.panel(slot);
        sums[p] = simd::positions<float>() == own ? simd::broadcast(far) : simd::load(panels[p]);
      }
      for (Index j = 0; j < features; ++j) {
#pragma GCC unroll 4
        for (Index p = 0; p < together; ++p) {
          sums[p] += rows[p][j] * simd::load(panels[p] + (j + 1) * lanes);
        }
      }
#pragma GCC unroll 4
      for (Index p = 0; p < together; ++p) least[p] = simd::min(least[p], sums[p]);
    }
#pragma GCC unroll 4
    for (Index p = 0; p < together; ++p) {
      const auto [k, group] = pairs[p];
      const float distance = simd::smallest(least[p]) + centres_.term_of(points_, points[p]);
      lower(points[p])[group] = stored_lower(distance, group);
      scratch.contested[k] |=
          static_cast<std::uint8_t>(distance <= scratch.reaches[k] * scratch.reaches[k]);
    }
  }
}

// Meets all centres, and sets all bounds anew.
void Bounds::search(RowList which, Scratch& scratch, std::vector<Move>* moves) {
  scratch.judge.screen(which, [&](Index i, float* screened) {
    const Judge::Verdict verdict = scratch.judge.nearest(i, screened);
    const int before = std::exchange(labels_[i], static_cast<int>(verdict.centre));
    if (moves != nullptr && before != labels_[i])
      moves->push_back({static_cast<std::int32_t>(i), before});
    set_upper(i, std::sqrt(verdict.upper));

    const Index own = centres_.slot_of(verdict.centre);
    float* own_vector = screened + own / lanes * lanes;
    const auto is_own = simd::positions<float>() == static_cast<std::int32_t>(own % lanes);
    simd::store(own_vector, is_own ? simd::broadcast(far) : simd::load(own_vector));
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

std::vector<Move> Bounds::reassign() {
  std::vector<std::vector<Move>> moves(ceil_div(points_.size(), Index{1} << block_bits_));
  std::atomic<Index> suspects = 0;
  for_each_block(last_cost_, [&](Range block, Scratch& scratch) {
    find_suspects(block, scratch);
    suspects += std::ssize(scratch.suspects);
    if (!points_.is_sparse()) {
      scratch.contested.resize(scratch.suspects.size());
      list_pairs(scratch);
      width_ == 1 ? measure_centres(scratch) : measure_groups(scratch);
      Index kept = 0;
      for (std::size_t k = 0; k < scratch.contested.size(); ++k) {
        scratch.suspects[kept] = scratch.suspects[k];
        kept += scratch.contested[k];
      }
      scratch.suspects.resize(kept);
    }
    search(scratch.suspects, scratch, &moves[block.first >> block_bits_]);
  });
  last_cost_ = static_cast<double>(points_.size() * (groups_ + 24)) / 12 +
               static_cast<double>(suspects) * 2 * problem_.screen_cost(width_);
  std::vector<Move> all;
  for (const std::vector<Move>& some : moves) all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace dmx::cluster
