#include "svm/newton.hpp"

#include <algorithm>
#include <numeric>

#include "simd/simd.hpp"
#include "svm/newton_system.hpp"

namespace dmx::svm {
namespace {

Index count_free(const Problem& problem, std::span<const double> beta) {
  Index count = 0;
  for (Index i = 0; i < problem.size(); ++i) count += problem.is_free(i, beta[i]) ? 1 : 0;
  return count;
}

// A multiplier is the sum of a part above zero and a part below, each clipped from a value that is
// linear in w and b. Those values move with each step and are not formed anew, which would
// multiply the rounding of the residuals by sigma.
class Multipliers {
 public:
  Multipliers(const Problem& problem, std::span<const double> last,
              std::span<const double> residuals, double intercept, double sigma)
      : problem_(problem), sigma_(sigma), above_(last.size()), below_(last.size()) {
    for (Index i = 0; i < problem.size(); ++i) {
      above_[i] = last[i] + sigma * (residuals[i] - intercept - problem.epsilon);
      below_[i] = last[i] + sigma * (residuals[i] - intercept + problem.epsilon);
    }
    advance({std::vector<double>(last.size())}, 0);
  }

  const std::vector<double>& beta() const { return beta_; }
  const std::vector<Index>& free() const { return free_; }

  /// Says whether any multiplier reached or left a bound.
  bool advance(const Direction& direction, double length) {
    bool crossed = beta_.empty();
    beta_.resize(above_.size());
    free_.clear();
    for (Index i = 0; i < problem_.size(); ++i) {
      const double change = sigma_ * length * (direction.scores[i] + direction.intercept);
      const double beta = std::clamp(above_[i] -= change, 0.0, problem_.upper[i]) +
                          std::clamp(below_[i] -= change, problem_.lower[i], 0.0);
      crossed |= problem_.up_shift(i, beta) != problem_.up_shift(i, beta_[i]) ||
                 problem_.low_shift(i, beta) != problem_.low_shift(i, beta_[i]);
      beta_[i] = beta;
      if (problem_.is_free(i, beta)) free_.push_back(i);
    }
    return crossed;
  }

  /// Exact line search on the subproblem's objective, whose slope is piecewise linear.
  double line_search(const Direction& direction, const Job& job) const {
    double low = 0;
    double high = infinity;
    double length = 1;
    for (int trial = 0; trial < 200; ++trial) {
      job.checkpoint();
      const auto [slope, curvature] = derivatives(direction, length);
      (slope > 0 ? high : low) = length;
      const double next = length - slope / curvature;
      if (slope == 0 || std::abs(next - length) <= 1e-9 * length) break;
      if (next > low && next < high) {
        length = next;
      } else {
        length = high == infinity ? 4 * low : low == 0 ? high / 8 : std::midpoint(low, high);
      }
      if (high - low <= 1e-12 * low) break;
    }
    return length;
  }

 private:
  std::pair<double, double> derivatives(const Direction& direction, double length) const {
    using Vector = simd::Vector<double>;
    const double scaled_length = sigma_ * length;
    Vector first_order{};
    Vector second_order{};
    simd::for_each_vector<double>(problem_.size(), [&](auto get, auto) {
      const Vector change = get(direction.scores.data()) + direction.intercept;
      const Vector above = get(above_.data()) - scaled_length * change;
      const Vector below = get(below_.data()) - scaled_length * change;
      const Vector upper = get(problem_.upper.data());
      const Vector lower = get(problem_.lower.data());
      first_order += change * (simd::min(simd::max(above, Vector{}), upper) +
                               simd::max(simd::min(below, Vector{}), lower));
      const auto moves = ((above > 0) & (above < upper)) | ((below < 0) & (below > lower));
      second_order += moves ? change * change : Vector{};
    });
    return {direction.slope + length * direction.curvature + problem_.total * direction.intercept -
                simd::sum(first_order),
            direction.curvature + sigma_ * simd::sum(second_order)};
  }

  const Problem& problem_;
  double sigma_;
  std::vector<double> above_;
  std::vector<double> below_;
  std::vector<double> beta_;
  std::vector<Index> free_;
};

class Newton {
 public:
  explicit Newton(SolverState& state)
      : state_(state),
        problem_(state.problem),
        solution_(state.solution),
        system_(NewtonSystem::make(state, count_free(problem_, solution_.iterate.beta))),
        intercept_(intercept_of(problem_, solution_.iterate)) {}

  bool run() {
    const std::optional<Termination> termination = run_subproblems();
    // The KKT gap need not fall with each subproblem, least of all once rounding has taken over.
    if (gap_of(best_) < gap_of(solution_)) {
      solution_.iterate = std::move(best_.iterate);
      solution_.primal_weights = std::move(best_.primal_weights);
    }
    solution_.termination = termination.value_or(Termination::converged);
    if (!termination) solution_.primal_weights.clear();
    return termination.has_value();
  }

 private:
  enum class Status : std::uint8_t { solved, unsolved, failed, limit };

  double tol() const { return state_.options.tol; }
  double gap_of(const Solution& solution) const {
    return kkt_violation(problem_, solution.iterate).gap();
  }

  std::optional<Termination> run_subproblems() {
    double largest = system_->largest_sigma();
    const double scale = problem_.data->kernel_scale;
    double sigma = std::min(scale > 0 ? 10 / scale : 1, largest);
    for (int last_tries = 6; last_tries > 0;) {
      const Index before = solution_.iterations;
      const Status status = solve_subproblem(sigma);
      if (status == Status::limit) return solution_.termination;
      if (status == Status::failed && sigma * scale < 1e9) return std::nullopt;
      if (status == Status::failed) sigma = largest = sigma / 10;  // It was rounding.
      if (gap_of(solution_) <= tol()) return Termination::converged;
      if (gap_of(solution_) < gap_of(best_)) best_ = solution_;
      if (status == Status::unsolved || sigma == largest) --last_tries;
      if (status != Status::solved) continue;
      sigma = std::min(sigma * (solution_.iterations - before <= 4 ? 100 : 10), largest);
    }
    return Termination::stalled;
  }

  // The objective is piecewise quadratic, so a step that stays on its piece solves the subproblem.
  Status solve_subproblem(double sigma) {
    Multipliers multipliers(problem_, solution_.iterate.beta, system_->residuals(), intercept_,
                            sigma);
    for (int step = 0, stays = 0; step < 200; ++step) {
      state_.job.checkpoint();
      if (state_.reaches_limit()) return Status::limit;
      ++solution_.iterations;
      const double excess = excess_of(multipliers.beta());
      // With no free multiplier, only the intercept can restore the equality constraint.
      const bool intercept_only = multipliers.free().empty() && excess != 0;
      const std::optional<Direction> direction =
          intercept_only
              ? Direction{std::vector<double>(problem_.size()), excess / sigma}
              : system_->direction(multipliers.beta(), multipliers.free(), excess, sigma);
      if (!direction) return Status::failed;
      const double length = multipliers.line_search(*direction, state_.job);
      if (!intercept_only) system_->advance(length);
      intercept_ += length * direction->intercept;
      const bool crossed = multipliers.advance(*direction, length);
      // A second step is iterative refinement of the first. If its best length is not 1, more
      // follow.
      stays = crossed || intercept_only ? 0 : stays + 1;
      const bool exact = stays > 1 && (std::abs(length - 1) < 1e-6 || stays > 4);
      if (!exact && (intercept_only || !is_negligible(*direction))) continue;
      system_->adopt(multipliers.beta());
      return Status::solved;
    }
    return Status::unsolved;
  }

  double excess_of(std::span<const double> beta) const {
    double excess = -problem_.total;
    double size = 0;
    for (const double value : beta) {
      excess += value;
      size += std::abs(value);
    }
    return std::abs(excess) > 1e-14 * size ? excess : 0;
  }

  // Rounding can take a multiplier to and fro across a bound for ever.
  bool is_negligible(const Direction& direction) const {
    const double least = 1e-6 * std::max(tol(), 1e-9);
    return std::ranges::all_of(direction.scores, [&](double change) {
      return std::abs(change + direction.intercept) <= least;
    });
  }

  SolverState& state_;
  const Problem& problem_;
  Solution& solution_;
  Solution best_ = solution_;
  std::unique_ptr<NewtonSystem> system_;
  double intercept_;
};

}  // namespace

double newton_cost(const SolverState& state, Index free) {
  constexpr double usual_steps = 60;
  // Beyond its linear system, a step has a fixed overhead and a line search over all rows.
  constexpr double step_overhead = 2e4;
  constexpr double line_search_cost_per_row = 15;
  const auto rows = static_cast<double>(state.problem.size());
  return usual_steps *
         (step_overhead + line_search_cost_per_row * rows + NewtonSystem::step_cost(state, free));
}

bool run_newton(SolverState& state) {
  const Index free = count_free(state.problem, state.solution.iterate.beta);
  return newton_cost(state, free) < infinity && Newton(state).run();
}

}  // namespace dmx::svm
