#include "svm/smo.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>

#include "linalg/vector.hpp"
#include "svm/active_set.hpp"
#include "svm/kernel_cache.hpp"
#include "svm/newton.hpp"
#include "svm/screened_check.hpp"
#include "svm/shrunk_rows.hpp"
#include "svm/smo_subproblem.hpp"
#include "svm/subspace_step.hpp"

namespace dmx::svm {
namespace {

// Where the kernel of a working set comes from.
enum class Strategy : std::uint8_t {
  whole,     // The set is all that is active, and the cache computes a row when it is first used.
  cached,    // Values are costly: the set's rows are computed in full, and kept for later sets.
  streamed,  // The set has a small matrix of its own, and the residuals are updated tile by tile.
};

// The size of a working set with each strategy.
constexpr Index whole_set = 2048;  // At most.
constexpr Index cached_set = 256;
constexpr Index streamed_set = 1024;
static_assert(whole_set <= max_working_set);

// From so many nonzeros in a row, caching a kernel value is cheaper than computing it again.
constexpr double min_nonzeros_to_cache = 48;

// Shrinking packs the columns anew, which only pays if they are many and at most this fraction
// stay.
constexpr Index max_unshrunk_size = 128;
constexpr double max_kept_streamed = 0.85;
constexpr double max_kept_cached = 0.5;

// Estimated nanoseconds, to set against `newton_cost`: see `Data::value_cost`.
constexpr double working_set_cost = 2000;         // To select one and set it up.
constexpr double iteration_cost = 50;             // Of a two-variable step, beyond its scans.
constexpr double scan_cost_per_byte = 0.025;      // Of those, for a kernel row of the working set.
constexpr double cached_update_cost = 0.1;        // Of the gradient, for each cached kernel value.
constexpr double primal_update_cost_per_row = 5;  // Of the gradient, through w.
constexpr double primal_update_cost_per_nonzero = 0.3;
// The two costs are first compared at this one, and then whenever SMO's has grown by this factor.
constexpr double first_review_cost = 1e6;
constexpr double review_growth = 1.25;
// A subspace step takes its turn once SMO has made so many steps for each free multiplier, and
// those steps have cost this share of what it will. The gradient's updates do not count: they are
// costly early on, when the free set is still wrong. Measured on grids of C and gamma.
constexpr Index passes_between_subspace_steps = 3;
constexpr double smo_share = 0.5;

template <class T>
class Smo {
 public:
  Smo(SolverState& state, Handover handover)
      : state_(state),
        problem_(state.problem),
        data_(*problem_.data),
        exact_(state.solution.iterate),
        handover_(handover),
        beta_(exact_.beta),
        active_(problem_, exact_),
        cache_(data_, state.bytes(), state.job),
        block_(data_, infinity, state.job) {
    cache_.assign(problem_.rows);
  }

  Outcome run() {
    const double tol = state_.options.tol;
    if (first_gap_ <= tol) return Outcome::ended;
    for (int setbacks = 0;;) {
      const std::optional<Outcome> outcome = optimise(0.9 * tol);  // The rest is for rounding.
      if (!outcome && screen_.is_on()) {
        if (passes_screened_check()) return Outcome::ended;
        continue;
      }
      screen_.turn_off();
      if (state_.solution.termination == Termination::time_limit &&
          active_.violation().gap() > 2 * tol && !data_.is_small && !has_primal()) {
        finish_at_time_limit();
        return Outcome::ended;
      }
      const double error = reconstruct_gradient();
      const double gap = kkt_violation(problem_, exact_).gap();
      if (gap <= tol) {
        state_.solution.termination = Termination::converged;
        return Outcome::ended;
      }
      if (outcome && outcome != Outcome::imprecise) return *outcome;
      if ((outcome || 4 * error > gap) && ++setbacks > 3) return Outcome::imprecise;
      if (active_.violation().gap() < gap) unshrink(exact_);
    }
  }

 private:
  // Solves working sets until the active rows reach `target_gap` or something else stops them.
  std::optional<Outcome> optimise(double target_gap) {
    while (true) {
      state_.job.checkpoint();
      const KktViolation violation = active_.violation();
      const double gap = violation.gap();
      if (gap <= target_gap) return std::nullopt;
      if (!(gap > rounding_error())) return Outcome::imprecise;
      if (state_.reaches_limit()) return Outcome::ended;
      if (is_slow(violation)) return Outcome::slow;
      state_.stage.reach(std::log(first_gap_ / gap) / std::log(first_gap_ / target_gap));
      if (state_.options.shrinking) shrink(violation);
      if (try_subspace_step()) continue;
      if (!solve_working_set(violation, std::max(gap / 5, target_gap))) return Outcome::imprecise;
    }
  }

  bool has_primal() const { return state_.kernel.has_primal(); }

  Strategy choose_strategy() const {
    const Index size = active_.size();
    if (size <= whole_set && cache_.capacity() == size &&
        (cache_.fits_l2() || has_primal() || 2 * cache_.loaded() >= size)) {
      return Strategy::whole;
    }
    // The primal weights update the residuals with no kernel rows. Those are worth keeping once the
    // streamed sets have cost as much as all of them.
    const bool needs_rows =
        !has_primal() || (cache_.capacity() == size &&
                          cost_ > static_cast<double>(size * size) * data_.value_cost());
    const bool costly = needs_rows && data_.value_products() >= min_nonzeros_to_cache;
    return costly && cache_.capacity() >= std::min(cached_set, size) ? Strategy::cached
                                                                     : Strategy::streamed;
  }

  // Solves for one working set, and says whether anything moved.
  bool solve_working_set(KktViolation violation, double target_gap) {
    const Strategy strategy = choose_strategy();
    const std::vector<Index> members =
        strategy == Strategy::whole
            ? sequence(active_.size())
            : active_.select_working_set(strategy == Strategy::cached ? cached_set : streamed_set,
                                         violation, last_moved_);
    const std::vector<Index> variables = pick(active_.variables(), members);
    const std::vector<double> before = pick(beta_, variables);
    const Index count = std::ssize(members);
    const Index steps =
        solve_subproblem<T>(problem_, {variables, pick(active_.residuals(), members), violation},
                            kernel_rows(strategy, members, variables), target_gap,
                            std::min(4 * count + 100, state_.steps_left()), beta_);
    state_.solution.iterations += steps;
    const double cost = working_set_cost + static_cast<double>(steps) *
                                               (iteration_cost + scan_cost_per_byte * sizeof(T) *
                                                                     static_cast<double>(count));
    cost_ += cost;
    cost_since_subspace_ += cost;
    steps_since_subspace_ += steps;
    last_moved_ = follow(strategy, members, before);
    return last_moved_ > 0;
  }

  bool try_subspace_step() {
    if (!takes_subspace_steps_ || steps_since_subspace_ < active_.size()) return false;
    const std::vector<Index> members = active_.free();
    const Index count = std::ssize(members);
    const double cost = subspace_step_cost(data_, count, state_.bytes());
    if (count < 3 || steps_since_subspace_ < passes_between_subspace_steps * count ||
        cost_since_subspace_ < smo_share * cost)
      return false;
    const std::vector<Index> variables = pick(active_.variables(), members);
    const std::vector<double> before = pick(beta_, variables);
    takes_subspace_steps_ =
        take_subspace_step(problem_, variables, pick(active_.residuals(), members),
                           10 * std::numeric_limits<T>::epsilon(), beta_, state_.job);
    ++state_.solution.iterations;
    follow(choose_strategy(), members, before);
    cost_ += cost;
    cost_since_subspace_ = 0;
    steps_since_subspace_ = 0;
    return true;
  }

  // Updates the active set for the members whose multipliers have moved, and counts those.
  Index follow(Strategy strategy, RowList members, const std::vector<double>& before) {
    std::vector<Index> moved;
    std::vector<double> changes;
    for (Index k = 0; k < std::ssize(members); ++k) {
      const Index variable = active_.variables()[members[k]];
      const double beta = beta_[variable];
      if (beta == before[k]) continue;
      moved.push_back(members[k]);
      changes.push_back(beta - before[k]);
      active_.update_shifts(members[k], beta);
      const double size = sizeof(T) < sizeof(double) ? changes.back() : beta;
      squared_steps_ += size * std::abs(problem_.diagonal(variable)) * size;
    }
    update_gradient(strategy, moved, changes);
    return std::ssize(moved);
  }

  RowOfSet<T> kernel_rows(Strategy strategy, const std::vector<Index>& members, RowList variables) {
    if (strategy == Strategy::whole) return [this](Index member) { return cache_.row(member); };
    const Index count = std::ssize(members);
    if (strategy == Strategy::streamed) {
      block_.assign(pick(problem_.rows, variables));
      cost_ += static_cast<double>(count * count) * data_.value_cost();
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

  void update_gradient(Strategy strategy, RowList moved, std::span<const double> changes) {
    std::vector<double>& residuals = active_.residuals();
    const auto size = static_cast<double>(active_.size());
    if (strategy == Strategy::streamed && has_primal()) {
      const std::vector<double> sums =
          state_.kernel.product(active_.variables(), pick(active_.variables(), moved), changes);
      add_scaled(residuals.data(), -1.0, sums.data(), active_.size());
      cost_ +=
          size * (primal_update_cost_per_row + primal_update_cost_per_nonzero * data_.nonzeros);
    } else {
      cache_.subtract(moved, changes, residuals.data());
      cost_ += size * static_cast<double>(moved.size()) *
               (strategy == Strategy::streamed ? data_.value_cost() : cached_update_cost);
    }
  }

  void shrink(KktViolation violation) {
    if (active_.size() <= max_unshrunk_size) return;
    const std::vector<Index> violators = active_.violators(violation);
    const double max_kept =
        choose_strategy() == Strategy::streamed ? max_kept_streamed : max_kept_cached;
    if (static_cast<double>(violators.size()) > max_kept * static_cast<double>(active_.size()))
      return;
    if (screen_.is_on()) shrunk_.add(active_, violators, beta_);
    active_.shrink(violators);
    cache_.shrink(violators);
  }

  // Any shrunk rows come back first, and SMO must see to their violations.
  bool passes_screened_check() {
    if (!shrunk_.empty()) {
      unshrink({beta_, shrunk_.restore(problem_, active_, beta_, cache_)});
      return false;
    }
    const double rounding = rounding_error();
    squared_steps_ = 0;
    return screen_.passes(active_, beta_, rounding);
  }

  // Brings the exact residuals of all rows up to date, and gives the error of the working ones.
  double reconstruct_gradient() {
    state_.kernel.move(exact_, beta_);
    squared_steps_ = 0;
    double error = 0;
    for (Index k = 0; k < active_.size(); ++k) {
      double& residual = active_.residuals()[k];
      const double exact = exact_.residuals[active_.variables()[k]];
      error = std::max(error, std::abs(residual - exact));
      residual = exact;
    }
    return error;
  }

  // Reconstructing the gradient can take longer than the iterations did, so only the shrunk rows
  // get it.
  void finish_at_time_limit() {
    std::vector<Index> shrunk;
    std::ranges::set_difference(sequence(problem_.size()), active_.variables(),
                                std::back_inserter(shrunk));
    const std::vector<double> residuals = state_.kernel.residuals_at(shrunk, exact_, beta_);
    for (Index k = 0; k < std::ssize(shrunk); ++k) exact_.residuals[shrunk[k]] = residuals[k];
    for (Index k = 0; k < active_.size(); ++k) {
      exact_.residuals[active_.variables()[k]] = active_.residuals()[k];
    }
    exact_.beta = beta_;
  }

  void unshrink(const Iterate& iterate) {
    active_ = ActiveSet(problem_, iterate);
    cache_.assign(problem_.rows);
  }

  // The likely error of the working residuals, from the rounding of the steps since the last
  // reconstruction, and of the shifts by epsilon.
  double rounding_error() const {
    return std::numeric_limits<T>::epsilon() *
           (std::sqrt(squared_steps_) * std::sqrt(data_.kernel_scale) + 4 * problem_.epsilon);
  }

  bool is_slow(KktViolation violation) {
    if (handover_ == Handover::never || cost_ < next_review_) return false;
    next_review_ = review_growth * cost_;
    // Newton's systems are as large as the multipliers that are free or have yet to move.
    const double middle = std::midpoint(violation.max_up, violation.min_low);
    return cost_ > newton_cost(state_, std::ssize(active_.violators({middle, middle})));
  }

  SolverState& state_;
  const Problem& problem_;
  const Data& data_;
  Iterate& exact_;
  Handover handover_;
  std::vector<double> beta_;
  ActiveSet active_;
  KernelCache<T> cache_;  // Of the active rows.
  KernelCache<T> block_;  // Of a streamed working set.
  Matrix<T> gathered_;    // Of a cached working set.
  ShrunkRows shrunk_;
  ScreenedCheck screen_{state_, sizeof(T) < sizeof(double) && problem_.size() > whole_set};
  Index last_moved_ = 0;
  double first_gap_ = active_.violation().gap();
  double squared_steps_ = 0;
  double cost_ = 0;  // Estimated nanoseconds so far.
  bool takes_subspace_steps_ = !has_primal();
  Index steps_since_subspace_ = 0;
  double cost_since_subspace_ = 0;  // Of the two-variable steps alone.
  double next_review_ = first_review_cost;
};

}  // namespace

template <class T>
Outcome run_smo(SolverState& state, Handover handover) {
  return Smo<T>(state, handover).run();
}

template Outcome run_smo<float>(SolverState&, Handover);
template Outcome run_smo<double>(SolverState&, Handover);

}  // namespace dmx::svm
