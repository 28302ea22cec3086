#include "svm/smo.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>

#include "linalg/vector.hpp"
#include "svm/active_set.hpp"
#include "svm/kernel_cache.hpp"
#include "svm/newton.hpp"
#include "svm/pair_steps.hpp"

namespace dmx::svm {
namespace {

// Where the kernel of a working set comes from.
enum class Route : std::uint8_t {
  whole,     // The set is all that is active, and the cache computes a row when it is first used.
  cached,    // Values are dear: the set's rows are computed in full, and kept for later sets.
  streamed,  // The set has a small matrix of its own, and the residuals are updated tile by tile.
};

constexpr Index whole_set = 2048;  // At most.
constexpr Index cached_set = 256;
constexpr Index streamed_set = 1024;
static_assert(whole_set <= largest_working_set);

template <class T>
class Smo {
 public:
  Smo(Attempt& attempt, Patience patience)
      : attempt_(attempt),
        problem_(attempt.problem),
        data_(*problem_.data),
        exact_(attempt.solution.point),
        patience_(patience),
        beta_(exact_.beta),
        active_(problem_, exact_),
        cache_(data_, attempt.bytes(), attempt.job),
        block_(data_, infinity, attempt.job) {
    cache_.assign(problem_.rows);
  }

  Outcome run() {
    const double tol = attempt_.options.tol;
    if (first_gap_ <= tol) return Outcome::ended;
    for (int setbacks = 0;;) {
      const std::optional<Outcome> outcome = descend(0.9 * tol);  // The rest is for rounding.
      if (attempt_.solution.termination == Termination::time_limit &&
          active_.extremes().gap() > 2 * tol && !data_.is_small && !data_.has_plane) {
        close_in_haste();
        return Outcome::ended;
      }
      const double error = check();
      const double gap = extremes_of(problem_, exact_).gap();
      if (gap <= tol) {
        attempt_.solution.termination = Termination::converged;
        return Outcome::ended;
      }
      if (outcome && outcome != Outcome::imprecise) return *outcome;
      if ((outcome || 4 * error > gap) && ++setbacks > 3) return Outcome::imprecise;
      if (active_.extremes().gap() < gap) reactivate();
    }
  }

 private:
  // Rounds, until the active rows reach the aim or something else stops them.
  std::optional<Outcome> descend(double aim) {
    while (true) {
      attempt_.job.checkpoint();
      const Extremes extremes = active_.extremes();
      const double gap = extremes.gap();
      if (gap <= aim) return std::nullopt;
      if (!(gap > drift())) return Outcome::imprecise;
      if (attempt_.reaches_limit()) return Outcome::ended;
      if (is_slow(extremes)) return Outcome::slow;
      attempt_.stage.reach(std::log(first_gap_ / gap) / std::log(first_gap_ / aim));
      if (attempt_.options.shrinking) shrink(extremes);
      if (!round(extremes, std::max(gap / 5, aim))) return Outcome::imprecise;
    }
  }

  Route route() const {
    const Index size = active_.size();
    // One row at a time is only quick while all columns stay in the second-level cache.
    const bool near = static_cast<double>(size) * data_.nonzeros * sizeof(T) <= 1e6;
    if (size <= whole_set && near && cache_.capacity() == size) return Route::whole;
    const bool dear = !data_.has_plane && data_.nonzeros >= 48;
    return dear && cache_.capacity() >= std::min(cached_set, size) ? Route::cached
                                                                   : Route::streamed;
  }

  // Solves for one working set, and says whether anything moved.
  bool round(Extremes extremes, double aim) {
    const Route how = route();
    const std::vector<Index> members =
        how == Route::whole ? sequence(active_.size())
                            : active_.choose(how == Route::cached ? cached_set : streamed_set,
                                             extremes, last_moved_);
    const std::vector<Index> variables = pick(active_.variables(), members);
    const std::vector<double> before = pick(beta_, variables);
    const Index count = std::ssize(members);
    const Index steps =
        take_pair_steps<T>(problem_, {variables, pick(active_.residuals(), members), extremes},
                           provide(how, members, variables), aim,
                           std::min(4 * count + 100, attempt_.steps_left()), beta_);
    attempt_.solution.iterations += steps;
    work_ +=
        2000 + static_cast<double>(steps) * (50 + 0.025 * sizeof(T) * static_cast<double>(count));

    std::vector<Index> moved;
    std::vector<double> changes;
    for (Index k = 0; k < count; ++k) {
      const double beta = beta_[variables[k]];
      if (beta == before[k]) continue;
      moved.push_back(members[k]);
      changes.push_back(beta - before[k]);
      active_.note(members[k], beta);
      const double size = sizeof(T) < sizeof(double) ? changes.back() : beta;
      travel_ += size * std::abs(problem_.diagonal(variables[k])) * size;
    }
    last_moved_ = std::ssize(moved);
    update(how, moved, changes);
    return !moved.empty();
  }

  RowOfSet<T> provide(Route how, const std::vector<Index>& members, RowList variables) {
    if (how == Route::whole) return [this](Index member) { return cache_.row(member); };
    const Index count = std::ssize(members);
    if (how == Route::streamed) {
      block_.assign(pick(problem_.rows, variables));
      work_ += static_cast<double>(count * count) * data_.value_cost();
      return [this](Index member) { return block_.row(member); };
    }
    cache_.load(members);
    gathered_ = Matrix<T>(count, round_up(count, simd::lanes<T>), T{});
    return [this, &members](Index member) {
      const T* full = cache_.row(members[member]);
      std::ranges::transform(members, gathered_.row(member), [full](Index j) { return full[j]; });
      return gathered_.row(member);
    };
  }

  void update(Route how, RowList moved, std::span<const double> changes) {
    std::vector<double>& residuals = active_.residuals();
    const auto size = static_cast<double>(active_.size());
    if (how == Route::streamed && data_.has_plane) {
      const std::vector<double> sums =
          attempt_.kernel.product(active_.variables(), pick(active_.variables(), moved), changes);
      add_scaled(residuals.data(), -1.0, sums.data(), active_.size());
      work_ += size * (5 + 0.3 * data_.nonzeros);
    } else {
      cache_.subtract(moved, changes, residuals.data());
      work_ += size * static_cast<double>(moved.size()) *
               (how == Route::streamed ? data_.value_cost() : 0.1);
    }
  }

  // Packing the columns anew only pays when many of them go.
  void shrink(Extremes extremes) {
    if (active_.size() <= 128) return;
    const std::vector<Index> unsettled = active_.unsettled(extremes);
    const double share = route() == Route::streamed ? 0.85 : 0.5;
    if (static_cast<double>(unsettled.size()) > share * static_cast<double>(active_.size())) return;
    active_.keep(unsettled);
    cache_.keep(unsettled);
  }

  // Brings the exact residuals up to date, and gives how far the working ones were from them.
  double check() {
    attempt_.kernel.move(exact_, beta_);
    travel_ = 0;
    double error = 0;
    for (Index k = 0; k < active_.size(); ++k) {
      double& residual = active_.residuals()[k];
      const double exact = exact_.residuals[active_.variables()[k]];
      error = std::max(error, std::abs(residual - exact));
      residual = exact;
    }
    return error;
  }

  // A check can take longer than the steps did. So only rows that were set aside get one.
  void close_in_haste() {
    std::vector<Index> aside;
    std::ranges::set_difference(sequence(problem_.size()), active_.variables(),
                                std::back_inserter(aside));
    std::vector<double> steps = beta_;
    add_scaled(steps.data(), -1.0, exact_.beta.data(), problem_.size());
    if (!aside.empty()) {
      const std::vector<double> changes = attempt_.kernel.product(aside, steps);
      for (Index k = 0; k < std::ssize(aside); ++k) exact_.residuals[aside[k]] -= changes[k];
    }
    for (Index k = 0; k < active_.size(); ++k) {
      exact_.residuals[active_.variables()[k]] = active_.residuals()[k];
    }
    exact_.beta = beta_;
  }

  void reactivate() {
    active_ = ActiveSet(problem_, exact_);
    cache_.assign(problem_.rows);
  }

  // The likely error of the working residuals, from the rounding of the steps since the last check.
  double drift() const {
    return std::numeric_limits<T>::epsilon() * std::sqrt(travel_) * std::sqrt(data_.kernel_scale);
  }

  bool is_slow(Extremes extremes) {
    if (patience_ == Patience::endless || work_ < next_review_) return false;
    next_review_ = 1.25 * work_;
    // Its systems are as large as the multipliers that are free or have yet to move.
    const double middle = std::midpoint(extremes.top, extremes.bottom);
    return work_ > newton_cost(attempt_, std::ssize(active_.unsettled({middle, middle})));
  }

  Attempt& attempt_;
  const Problem& problem_;
  const Data& data_;
  Point& exact_;
  Patience patience_;
  std::vector<double> beta_;
  ActiveSet active_;
  KernelCache<T> cache_;  // Of the active rows.
  KernelCache<T> block_;  // Of a streamed working set.
  Matrix<T> gathered_;    // Of a cached working set.
  Index last_moved_ = 0;
  double first_gap_ = active_.extremes().gap();
  double travel_ = 0;
  double work_ = 0;  // See `Data::value_cost`.
  double next_review_ = 1e6;
};

}  // namespace

template <class T>
Outcome run_smo(Attempt& attempt, Patience patience) {
  return Smo<T>(attempt, patience).run();
}

template Outcome run_smo<float>(Attempt&, Patience);
template Outcome run_smo<double>(Attempt&, Patience);

}  // namespace dmx::svm
