#include "svm/active_set.hpp"

#include <algorithm>
#include <utility>

#include "simd/simd.hpp"

namespace dmx::svm {

ActiveSet::ActiveSet(const Problem& problem, const Point& point)
    : problem_(&problem),
      variables_(sequence(problem.size())),
      residuals_(point.residuals),
      rise_(size()),
      fall_(size()),
      taken_(size()) {
  for (Index i = 0; i < size(); ++i) note(i, point.beta[i]);
}

void ActiveSet::note(Index position, double beta) {
  rise_[position] = problem_->rise(variables_[position], beta);
  fall_[position] = problem_->fall(variables_[position], beta);
}

Extremes ActiveSet::extremes() const {
  constexpr Index lanes = simd::lanes<double>;
  auto top = simd::broadcast(-infinity);
  auto bottom = simd::broadcast(infinity);
  Index i = 0;
  for (; i + lanes <= size(); i += lanes) {
    top = simd::max(top, simd::load(&residuals_[i]) + simd::load(&rise_[i]));
    bottom = simd::min(bottom, simd::load(&residuals_[i]) + simd::load(&fall_[i]));
  }
  Extremes found{simd::largest(top), simd::smallest(bottom)};
  for (; i < size(); ++i) {
    found.top = std::max(found.top, residuals_[i] + rise_[i]);
    found.bottom = std::min(found.bottom, residuals_[i] + fall_[i]);
  }
  return found;
}

std::vector<Index> ActiveSet::unsettled(Extremes extremes) const {
  std::vector<Index> positions(size());
  Index count = 0;
  for (Index i = 0; i < size(); ++i) {
    positions[count] = i;
    count += static_cast<Index>(residuals_[i] + rise_[i] >= extremes.bottom) |
             static_cast<Index>(residuals_[i] + fall_[i] <= extremes.top);
  }
  positions.resize(count);
  return positions;
}

void ActiveSet::keep(RowList positions) {
  std::vector<Index> still_chosen;
  for (const Index old : chosen_) {
    const auto found = std::ranges::lower_bound(positions, old);
    if (found != positions.end() && *found == old)
      still_chosen.push_back(found - positions.begin());
  }
  chosen_ = std::move(still_chosen);
  variables_ = pick(variables_, positions);
  residuals_ = pick(residuals_, positions);
  rise_ = pick(rise_, positions);
  fall_ = pick(fall_, positions);
}

// Takes the `count` positions not yet taken whose sign * (residual + shift) is largest, if it is
// above the threshold, out of every `stride`-th. The threshold rises as candidates gather, so that
// few positions get far.
void ActiveSet::take_best(double sign, const std::vector<double>& shifts, double threshold,
                          Index count, Index stride, std::vector<Index>& chosen) {
  struct Candidate {
    double score;
    Index position;
  };
  constexpr Index stretch = 256;
  std::vector<Candidate> best(2 * count + stretch);
  Index found = 0;
  const auto cut = [&] {
    std::nth_element(best.begin(), best.begin() + count - 1, best.begin() + found,
                     [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
    threshold = best[count - 1].score;
    found = count;
  };
  for (Index i = choices_ % stride; i < size();) {
    for (const Index end = std::min(i + stretch * stride, size()); i < end; i += stride) {
      const double score = sign * (residuals_[i] + shifts[i]);
      best[found] = {score, i};
      found += static_cast<Index>(score > threshold) & static_cast<Index>(taken_[i] == 0);
    }
    if (found >= 2 * count) cut();
  }
  if (found > count) cut();
  for (Index k = 0; k < found; ++k) {
    chosen.push_back(best[k].position);
    taken_[best[k].position] = 1;
  }
}

const std::vector<Index>& ActiveSet::choose(Index count, Extremes extremes, Index last_moved) {
  // The worst violators can be so alike that moving a few of them mends the rest. The worst of a
  // thinner sample differ more.
  if (2 * last_moved < std::ssize(chosen_)) stride_ *= 2;
  if (10 * last_moved > 7 * std::ssize(chosen_)) stride_ /= 2;
  stride_ = std::max<Index>(std::min(stride_, size() / (3 * count)), 1);
  ++choices_;

  std::erase_if(chosen_, [&](Index i) { return rise_[i] != fall_[i]; });
  chosen_.resize(std::min(std::ssize(chosen_), count / 2));
  for (const Index i : chosen_) taken_[i] = 1;

  std::vector<Index> fresh;
  const auto take = [&](Index wanted, Index stride) {
    take_best(1, rise_, extremes.bottom, (wanted - std::ssize(fresh)) / 2, stride, fresh);
    take_best(-1, fall_, -extremes.top, wanted - std::ssize(fresh), stride, fresh);
  };
  if (stride_ > 1) take(count / 16, 1);
  take(count - std::ssize(chosen_), stride_);
  chosen_.insert(chosen_.begin(), fresh.begin(), fresh.end());
  for (const Index i : chosen_) taken_[i] = 0;
  return chosen_;
}

}  // namespace dmx::svm
