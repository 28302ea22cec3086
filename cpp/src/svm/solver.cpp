#include "svm/solver.hpp"

#include <algorithm>
#include <utility>

#include "svm/newton.hpp"
#include "svm/smo.hpp"

namespace dmx::svm {
namespace {

// Each takes over where the last leaves off. False if rounding stops them all.
bool run_methods(SolverState& state) {
  const Data& data = *state.problem.data;
  Outcome outcome = Outcome::imprecise;
  if (data.fits_float && !data.is_small) {
    outcome = run_smo<float>(state, Handover::to_newton);
  }
  if (outcome == Outcome::imprecise) outcome = run_smo<double>(state, Handover::to_newton);
  if (outcome == Outcome::ended) return true;
  // Only the primal weight vector holds more digits than the kernel's values do.
  if (outcome == Outcome::imprecise && !data.has_primal) return false;
  return run_newton(state) || run_smo<double>(state, Handover::never) == Outcome::ended;
}

}  // namespace

Index SolverState::steps_left() const {
  return (options.max_iter < 0 ? 100'000'000 : options.max_iter) - solution.iterations;
}

bool SolverState::reaches_limit() {
  // Even a fit that is out of time takes its first steps, to have a model.
  if (steps_left() > 0 && (solution.iterations == 0 || !job.out_of_time())) return false;
  solution.termination = steps_left() > 0 ? Termination::time_limit : Termination::iteration_limit;
  return true;
}

Solution solve(const Problem& problem, Iterate start, const std::vector<double>& beta,
               const SvmSolverOptions& options, const Job& job) {
  SvmSolverOptions tightened = options;
  if (problem.data->is_small) tightened.tol = std::clamp(1e-11, 1e-8 * options.tol, options.tol);
  SolverState state{problem,           tightened, job, {problem, job}, {job, "fitting the SVM", 1},
                    {std::move(start)}};
  Solution& solution = state.solution;
  state.kernel.move(solution.iterate, beta);

  if (!run_methods(state)) solution.termination = Termination::stalled;
  if (solution.termination != Termination::converged &&
      kkt_violation(problem, solution.iterate).gap() <= options.tol) {
    solution.termination = Termination::converged;
  }
  if (problem.data->has_primal && solution.primal_weights.empty()) {
    solution.primal_weights = state.kernel.primal_weights(solution.iterate.beta);
  }
  return std::move(solution);
}

}  // namespace dmx::svm
