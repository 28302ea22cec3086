#include "neighbors/centres.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "base/checks.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

using Vector = simd::Vector<float>;
constexpr float far = std::numeric_limits<float>::infinity();

}  // namespace

Centres::Centres(const Points& like, Matrix<double> values, std::vector<Index> order,
                 const Job& job)
    : frame_(&like.frame()),
      sparse_(like.is_sparse()),
      slack_(like.slack()),
      values_(std::move(values)),
      order_(order.empty() ? sequence(size()) : std::move(order)),
      slot_of_(size()),
      single_(sparse_ ? 0 : size(), values_.cols()),
      panels_(slots(), values_.cols() + 1, 0.0F),
      squared_norms_(sparse_ ? size() : 0) {
  for (Index slot = 0; slot < size(); ++slot) slot_of_[order_[slot]] = slot;
  float* last = sparse_ ? panels_.data() + slots() - lanes : panels_.row(slots() - lanes);
  std::fill_n(last, lanes, far);
  parallel_for(job, Blocks{size(), 16}, Work(size(), values_.cols(), 64), [&](Range part) {
    for (Index slot = part.first; slot < part.end(); ++slot) {
      move(order_[slot], values_.row(order_[slot]));
    }
  });
}

void Centres::move(Index centre, const double* to) {
  const Index features = values_.cols();
  const Index slot = slot_of_[centre];
  double squared_norm = 0;
  float* column =
      sparse_ ? panels_.data() + slot : panels_.row(slot / lanes * lanes) + slot % lanes;
  const Index stride = sparse_ ? slots() : lanes;
  const auto write = [&](Index j) {
    const float rounded = to_single((to[j] - frame_->origin[j]) * frame_->factors[j]);
    column[(j + 1) * stride] = -2 * rounded;
    squared_norm += double{rounded} * rounded;
    return rounded;
  };
  if (sparse_) {
    // Each write misses the cache, and most would put a zero over a zero.
    SumOfSquares exact;
    for_each_nonzero(to, values_.row(centre), features, [&](Index j) {
      write(j);
      exact.add(to[j] * frame_->factors[j]);
    });
    squared_norms_[centre] = exact;
  } else {
    for (Index j = 0; j < features; ++j) single_(centre, j) = write(j);
  }
  column[0] = static_cast<float>((1 - slack_) * squared_norm);
  if (to != values_.row(centre)) std::copy_n(to, features, values_.row(centre));
}

// A short batch repeats its last point.
template <int Vectors>
void Centres::screen_dense(const Points& points, RowList which, Index slot,
                           MatrixView<float> lower) const {
  std::array<const float*, batch> rows;
  std::array<float, batch> terms;
  for (Index k = 0; k < batch; ++k) {
    const Index i = which[std::min<Index>(k, std::ssize(which) - 1)];
    rows[k] = points.single(i);
    terms[k] = term_of(points, i);
  }
  const Index features = values_.cols();
  const Index next = lanes * (features + 1);
  for (; slot + Vectors * lanes <= slots(); slot += Vectors * lanes) {
    const float* right = panel(slot);
    std::array<Vector, batch * Vectors> sums;
#pragma GCC unroll 12
    for (int at = 0; at < batch * Vectors; ++at) {
      sums[at] = simd::load(right + at % Vectors * next) + terms[at / Vectors];
    }
    Index j = 0;
    do {
      right += lanes;
#pragma GCC unroll 12
      for (int at = 0; at < batch * Vectors; ++at) {
        sums[at] += rows[at / Vectors][j] * simd::load(right + at % Vectors * next);
      }
    } while (++j < features);
#pragma GCC unroll 12
    for (int at = 0; at < batch * Vectors; ++at) {
      simd::store(lower.row(at / Vectors) + slot + at % Vectors * lanes, sums[at]);
    }
  }
}

void Centres::screen_sparse(const Points& points, Index i, float* lower) const {
  const float term = term_of(points, i);
  const Index count = slots();
  const float* panel = panels_.data();
  for (Index slot = 0; slot < count; ++slot) lower[slot] = panel[slot] + term;
  for_each_entry(points.table(), points.source(i), [&](Index j, double value) {
    add_scaled(lower, to_single(value * frame_->factors[j]), panel + (j + 1) * count, count);
  });
}

void Centres::screen(const Points& points, RowList which, MatrixView<float> lower) const {
  if (sparse_) {
    for (Index k = 0; k < std::ssize(which); ++k) screen_sparse(points, which[k], lower.row(k));
    return;
  }
  if (slots() > lanes) screen_dense<2>(points, which, 0, lower);
  if (slots() / lanes % 2 == 1) screen_dense<1>(points, which, slots() - lanes, lower);
}

Index Centres::least_slot(const float* lower) const {
  Vector least = simd::load(lower);
  for (Index slot = lanes; slot < slots(); slot += lanes)
    least = simd::min(least, simd::load(lower + slot));
  const float value = simd::smallest(least);
  for (Index slot = 0; slot < slots(); slot += lanes) {
    const unsigned found = simd::bits(simd::load(lower + slot) == value);
    if (found != 0) return slot + std::countr_zero(found);
  }
  return 0;
}

double NearestCentreCheck::squared_distance(Index i, Index centre) {
  const Frame& frame = points_.frame();
  const double* c = centres_.values_.row(centre);
  if (!points_.is_sparse()) {
    if (std::exchange(loaded_, i) != i) read_row(points_.table(), points_.source(i), row_.data());
    return frame.squared_distance(row_.data(), c);
  }
  return sparse_squared_distance(points_.table(), points_.source(i), c,
                                 centres_.squared_norms_[centre],
                                 [&](Index j) { return frame.factors[j]; });
}

NearestCentreCheck::Nearest NearestCentreCheck::nearest(Index i, float* lower) {
  const Index slots = centres_.slots();
  Vector least = simd::load(lower);
  for (Index slot = Centres::lanes; slot < slots; slot += Centres::lanes) {
    least = simd::min(least, simd::load(lower + slot));
  }
  // A bound is short by under 2 slack (|x|^2 + |c|^2), and |c|^2 <= 2 |x|^2 + 2 |x - c|^2.
  const float slack = centres_.slack_;
  const float limit = (std::max(simd::smallest(least), 0.0F) + 6 * slack * points_.squared_norm(i) +
                       2 * Points::absolute_error) /
                      std::max(1 - 4 * slack, 0.0F);
  int count = 0;
  Index found = 0;
  for (Index slot = 0; slot < slots; slot += Centres::lanes) {
    const unsigned within = simd::bits(simd::load(lower + slot) <= limit);
    count += std::popcount(within);
    found += (slot + std::countr_zero(within)) & -static_cast<Index>(within != 0);
  }
  return count == 1 ? Nearest{centres_.in_slot(found), limit} : closest_below(i, lower, limit);
}

// Screens again, by differences, each vector of slots that leaves several in doubt.
void NearestCentreCheck::tighten(Index i, float* lower, float limit) const {
  constexpr Index lanes = Centres::lanes;
  const float* row = points_.single(i);
  for (Index slot = 0; slot < centres_.slots(); slot += lanes) {
    const Vector screened = simd::load(lower + slot);
    if (std::popcount(simd::bits(screened <= limit)) < 3) continue;
    const float* panel = centres_.panel(slot);
    Vector sums{};
    for (Index j = 0; j < points_.features(); ++j) {
      const Vector difference = row[j] + 0.5F * simd::load(panel + (j + 1) * lanes);
      sums += difference * difference;
    }
    simd::store(lower + slot, simd::max(screened, points_.lower_bound(i, sums)));
  }
}

NearestCentreCheck::Nearest NearestCentreCheck::closest_below(Index i, float* lower, float limit) {
  if (!points_.is_sparse()) tighten(i, lower, limit);
  std::pair best{std::numeric_limits<double>::infinity(), Index{0}};
  const auto upper = [&] {
    return static_cast<float>(best.first) * 1.000001F + Points::absolute_error;
  };
  const auto check = [&](Index slot) {
    if (lower[slot] == far) return;
    const Index centre = centres_.in_slot(slot);
    best = std::min(best, {squared_distance(i, centre), centre});
  };
  const Index likely = centres_.least_slot(lower);
  check(likely);
  limit = std::min(limit, upper());
  for (Index first = 0; first < centres_.slots(); first += Centres::lanes) {
    for (unsigned open = simd::bits(simd::load(lower + first) <= limit); open != 0;
         open &= open - 1) {
      const Index slot = first + std::countr_zero(open);
      if (slot != likely) check(slot);
    }
  }
  require(std::isfinite(best.first), "the distances of row ", points_.source(i),
          " of X overflow double precision: it lies too far from the centres");
  return {best.second, upper()};
}

}  // namespace dmx
