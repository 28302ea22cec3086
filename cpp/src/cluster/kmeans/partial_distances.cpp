#include "cluster/kmeans/partial_distances.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "linalg/vector.hpp"

namespace dmx::cluster {
namespace {

// A point measures the centres up to this share beyond its own, so that its lower bound lasts.
constexpr float distance_margin = 0.03F;
// A centre that moves by less than this share of a typical distance only wears that margin down.
constexpr double small_drift_share = distance_margin / 6;
// Measuring a centre alone takes about so many times as long as in a product with all.
constexpr Index lone_centre_slowdown = 4;
constexpr Index points_per_task = 32 * Centres::batch;

}  // namespace

PartialDistances::PartialDistances(const Problem& problem, Matrix<double> start,
                                   std::vector<int>& labels, const Job& job)
    : points_(problem.points),
      projection_(*problem.projection),
      labels_(labels),
      job_(job),
      centres_(points_, std::move(start), {}, job),
      projected_(centres_.size(), projection_.width()),
      bounds_(points_.size(), {unbounded, 0, -1}),
      drifts_(centres_.size()) {
  project(sequence(centres_.size()));
  all_ = tiles_of(sequence(centres_.size()));
  if (labels_.empty()) guess_labels();
  reassign();
}

void PartialDistances::project(RowList centres) {
  const Work work(centres.size(), points_.features(), projection_.width());
  parallel_for(job_, Blocks{std::ssize(centres), 48}, work, [&](Range part) {
    Matrix<float> rows(part.count, points_.features());
    Matrix<float> out(part.count, projection_.width());
    for (Index k = 0; k < part.count; ++k) {
      std::copy_n(centres_.single(centres[part.first + k]), rows.cols(), rows.row(k));
    }
    projection_.project(rows, out);
    for (Index k = 0; k < part.count; ++k) {
      std::copy_n(out.row(k), out.cols(), projected_.row(centres[part.first + k]));
    }
  });
}

// The nearest on the leading axes.
void PartialDistances::guess_labels() {
  const Table leading = projection_.leading();
  const Frame frame = Frame::identity(leading.cols());
  const Points points(frame, leading, Range{0, points_.size()}, job_);
  const Centres centres(points, Matrix<double>(projection_.leading_of(projected_)), {}, job_);
  labels_.resize(points.size());
  const Work work(points.size(), centres.size(), leading.cols());
  parallel_for(job_, Blocks{points.size(), points_per_task}, work, [&](Range part) {
    NearestCentreCheck(points, centres)
        .screen(sequence(part.count, part.first), [&](Index i, const float* lower) {
          labels_[i] = static_cast<int>(centres.least_slot(lower));
        });
  });
}

PartialDistances::Tiles PartialDistances::tiles_of(std::vector<Index> centres) const {
  constexpr Index grouping_axes = 16;
  const Matrix<double> leading(
      projected_.view().middle_cols(Projection::first_coordinate, grouping_axes));
  group_centres(Frame::identity(leading.cols()), leading, centres, tile_width);
  const Index width = projection_.width();
  const Index count = std::ssize(centres);
  Matrix<float> values(ceil_div(count, tile_width) * width, tile_width, 0.0F);
  for (Index slot = 0; slot < round_up(count, tile_width); ++slot) {
    float* const column = &values(slot / tile_width * width, slot % tile_width);
    column[0] = unbounded;
    if (slot >= count) continue;
    const float* const centre = projected_.row(centres[slot]);
    column[0] = (1 - projection_.slack()) * centre[0];
    for (Index j = 1; j < width; ++j) column[j * tile_width] = -2 * centre[j];
  }
  return {std::move(centres), std::move(values)};
}

void PartialDistances::loosen(std::span<const double> distances) {
  std::vector<Index> moved;
  for (Index c = 0; c < centres_.size(); ++c) {
    drifts_[c] = distances[c] > 0 ? static_cast<float>(distances[c]) * (1 + bound_rounding) +
                                        std::sqrt(Points::absolute_error)
                                  : 0;
    if (distances[c] > 0) moved.push_back(c);
  }
  project(moved);

  const Index stride = ceil_div(points_.size(), 255);
  std::vector<float> some;
  for (Index i = 0; i < points_.size(); i += stride) some.push_back(bounds_[i].upper);
  const auto median = some.begin() + std::ssize(some) / 2;
  std::ranges::nth_element(some, median);
  const auto is_small = [&](Index c) { return drifts_[c] < small_drift_share * *median; };
  small_drift_ = 0;
  if (std::isfinite(*median) && 8 * std::ranges::count_if(moved, is_small) > centres_.size()) {
    for (const Index c : moved) small_drift_ = std::max(small_drift_, is_small(c) ? drifts_[c] : 0);
    std::erase_if(moved, is_small);
  }
  all_ = tiles_of(sequence(centres_.size()));
  moved_ = tiles_of(std::move(moved));
}

void PartialDistances::forget(Index i) {
  bounds_[i] = {unbounded, 0, -1};
}

// Points of one centre rule out the same tiles, and measure the same centres.
std::vector<Index> PartialDistances::points_by_centre() const {
  std::vector<Index> places(centres_.size());
  for (const int label : labels_) ++places[label];
  Index total = 0;
  for (const Index centre : all_.order) total += std::exchange(places[centre], total);
  std::vector<Index> sorted(points_.size());
  for (Index i = 0; i < points_.size(); ++i) sorted[places[labels_[i]]++] = i;
  return sorted;
}

std::vector<Move> PartialDistances::reassign() {
  const std::vector<Index> sorted = points_by_centre();
  const Blocks blocks{points_.size(), points_per_task};
  const int members = team_size(job_, blocks.count(), Work(blocks.total, centres_.size(), 8));
  std::vector<Scratch> scratch;
  scratch.reserve(members);
  while (std::ssize(scratch) < members) {
    scratch.push_back({{points_, centres_}, Matrix<Candidate>(Centres::batch, centres_.size())});
  }
  run_team(job_, members, blocks.count(), [&](Index block, int member) {
    reassign(RowList(sorted).subspan(blocks[block].first, blocks[block].count), scratch[member]);
  });
  std::vector<Move> moves;
  for (const Scratch& each : scratch)
    moves.insert(moves.end(), each.moves.begin(), each.moves.end());
  std::ranges::sort(moves, {}, &Move::point);
  return moves;
}

void PartialDistances::reassign(RowList points, Scratch& scratch) {
  std::vector<Index> loose;
  for (const Index i : points) {
    Bounds& bounds = bounds_[i];
    const float drift = drifts_[labels_[i]];
    if (drift > 0) bounds.upper = (bounds.upper + drift) * (1 + bound_rounding);
    if (small_drift_ > 0) bounds.lower = (bounds.lower - small_drift_) * (1 - bound_rounding);
    if (drift > small_drift_ || bounds.upper >= bounds.lower) loose.push_back(i);
  }
  for (std::size_t k = 0; k < loose.size(); ++k) {
    tighten(loose[k], loose[std::min(k + 1, loose.size() - 1)]);
  }
  const bool most_moved = 4 * std::ssize(moved_.order) > 3 * centres_.size();
  std::vector<Index> bounded;
  loose.clear();
  for (const Index i : points) {
    const bool holds = !most_moved && bounds_[i].upper < bounds_[i].lower;
    (holds ? bounded : loose).push_back(i);
    if (!holds) bounds_[i] = {bounds_[i].upper, unbounded, -1};
  }
  std::vector<Index> unpruned;
  search(loose, all_, unpruned, scratch);
  if (!moved_.order.empty()) search(bounded, moved_, unpruned, scratch);
  search_whole(unpruned, scratch);
}

void PartialDistances::tighten(Index i, Index next) {
  const float own = single_distance(points_.single(i), centres_.single(labels_[i]),
                                    points_.features(), points_.single(next));
  bounds_[i].upper = std::sqrt(points_.upper_bound(i, own)) * (1 + bound_rounding);
}

// The squared distance up to which a point looks for centres.
float PartialDistances::reach(Index i) const {
  const float distance = std::min((1 + distance_margin) * bounds_[i].upper, bounds_[i].lower);
  return distance * distance;
}

void PartialDistances::search(RowList points, const Tiles& tiles, std::vector<Index>& unpruned,
                              Scratch& scratch) {
  const Blocks batches{std::ssize(points), Centres::batch};
  for (Index b = 0; b < batches.count(); ++b) {
    const RowList batch = points.subspan(batches[b].first, batches[b].count);
    const Index end = std::min(batches[b].end() + Centres::batch, batches.total);
    for (Index k = batches[b].end(); k < end; ++k) {
      for (Index j = 0; j < projection_.width(); j += 16)
        __builtin_prefetch(projection_.row(points[k]) + j);
    }
    const auto counts = screen(batch, tiles, scratch.candidates);
    for (Index k = 0; k < std::ssize(batch); ++k) {
      if (lone_centre_slowdown * counts[k] > centres_.size()) {
        unpruned.push_back(batch[k]);
      } else {
        measure(batch[k], std::span(scratch.candidates.row(k), counts[k]), scratch);
      }
    }
  }
}

// Lists the centres whose bounds are within each point's reach, and counts them. The sums are the
// bounds less that reach. A short batch repeats its last point.
std::array<Index, Centres::batch> PartialDistances::screen(RowList batch, const Tiles& tiles,
                                                           Matrix<Candidate>& candidates) const {
  constexpr Index lanes = Centres::lanes;
  constexpr Index size = 2 * Centres::batch;
  std::array<const float*, Centres::batch> rows;
  std::array<float, Centres::batch> reaches;
  std::array<float, Centres::batch> terms;
  for (Index k = 0; k < Centres::batch; ++k) {
    const Index i = batch[std::min<Index>(k, std::ssize(batch) - 1)];
    rows[k] = projection_.row(i);
    reaches[k] = reach(i);
    terms[k] = (1 - projection_.slack()) * rows[k][0] - (1 + projection_.slack()) * reaches[k] -
               Points::absolute_error;
  }
  std::array<Index, Centres::batch> counts{};
  const Index width = projection_.width();
  for (Index slot = 0; slot < std::ssize(tiles.order); slot += tile_width) {
    const float* const tile = tiles.values.data() + slot * width;
    std::array<simd::Vector<float>, size> sums;
    const auto term = [&](int at, Index j) {
      return rows[at / 2][j] * simd::load(tile + j * tile_width + at % 2 * lanes);
    };
#pragma GCC unroll 12
    for (int at = 0; at < size; ++at) sums[at] = simd::load(tile + at % 2 * lanes) + terms[at / 2];
    bool is_open = true;
    Index j = Projection::first_coordinate;
#pragma GCC unroll 1
    for (int stage = 0; stage < Projection::stages && is_open; ++stage) {
      const Index end = projection_.stage_end(stage);
      do {
#pragma GCC unroll 12
        for (int at = 0; at < size; ++at) sums[at] += term(at, j);
      } while (++j < end);
      auto least = sums[0] + term(0, 1 + stage);
#pragma GCC unroll 12
      for (int at = 1; at < size; ++at) least = simd::min(least, sums[at] + term(at, 1 + stage));
      is_open = simd::bits(least <= 0) != 0;
    }
    if (!is_open) continue;
    std::array<float, size * lanes> excess;
    std::array<unsigned, Centres::batch> within{};
#pragma GCC unroll 12
    for (int at = 0; at < size; ++at) {
      const auto values = sums[at] + term(at, Projection::stages);
      simd::store(&excess[at * lanes], values);
      within[at / 2] |= simd::bits(values <= 0) << (at % 2 * lanes);
    }
    for (Index k = 0; k < Centres::batch; ++k) {
      for (unsigned left = within[k]; left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        candidates(k, counts[k]++) = {static_cast<int>(tiles.order[slot + lane]),
                                      excess[k * tile_width + lane] + reaches[k]};
      }
    }
  }
  return counts;
}

void PartialDistances::measure(Index i, std::span<Candidate> candidates, Scratch& scratch) {
  Bounds& bounds = bounds_[i];
  const int own = labels_[i];
  float limit = reach(i);
  float upper = bounds.upper * bounds.upper * (1 + bound_rounding);
  const float* const row = points_.single(i);
  const auto measured = [&](int centre) {
    const float distance = single_distance(row, centres_.single(centre), points_.features(), row);
    upper = std::min(upper, points_.upper_bound(i, distance));
    limit = std::min(limit, (1 + distance_margin) * (1 + distance_margin) * upper);
    return Candidate{centre, points_.lower_bound(i, distance)};
  };
  // The likeliest goes first, since the limit then passes over more of the others.
  if (candidates.size() > 4) {
    std::swap(candidates[0], *std::ranges::min_element(candidates, {}, &Candidate::bound));
  }
  Index count = 0;
  bool is_contested = false;
  for (const Candidate candidate : candidates) {
    if (candidate.centre == own || candidate.bound > limit) continue;
    candidates[count] = measured(candidate.centre);
    is_contested |= candidates[count++].bound <= upper;
  }
  if (is_contested) {
    candidates.data()[count++] = measured(own);  // Its row of the scratch has room.
    const auto contenders =
        std::ranges::partition(candidates.data(), candidates.data() + count,
                               [&](const Candidate& candidate) { return candidate.bound > upper; });
    std::pair best{0.0, contenders.front().centre};
    if (contenders.size() > 1) {
      best.first = unbounded;
      for (const Candidate& each : contenders) {
        best = std::min(best, {scratch.check.squared_distance(i, each.centre), each.centre});
      }
    }
    relabel(i, best.second, scratch);
    bounds.upper = std::sqrt(upper) * (1 + bound_rounding);
  }
  for (const Candidate& each : std::span(candidates.data(), count)) {
    if (each.centre == labels_[i] || each.bound >= limit) continue;
    limit = each.bound;
    bounds.rival = each.centre;
  }
  if (limit < bounds.lower * bounds.lower) {
    bounds.lower = std::sqrt(std::max(limit, 0.0F)) * (1 - bound_rounding);
  }
}

void PartialDistances::search_whole(RowList points, Scratch& scratch) {
  scratch.check.screen(points, [&](Index i, float* lower) {
    const auto [centre, upper] = scratch.check.nearest(i, lower);
    relabel(i, static_cast<int>(centre), scratch);
    lower[centre] = unbounded;
    const Index rival = centres_.least_slot(lower);
    bounds_[i] = {std::sqrt(upper) * (1 + bound_rounding),
                  std::sqrt(std::max(lower[rival], 0.0F)) * (1 - bound_rounding),
                  static_cast<int>(rival)};
  });
}

void PartialDistances::relabel(Index i, int centre, Scratch& scratch) {
  const int before = std::exchange(labels_[i], centre);
  if (before != centre) scratch.moves.push_back({static_cast<std::int32_t>(i), before});
}

}  // namespace dmx::cluster
