#include "svm/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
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
  if (outcome == Outcome::imprecise && !state.kernel.has_primal()) return false;
  return run_newton(state) || run_smo<double>(state, Handover::never) == Outcome::ended;
}

// Aims for a KKT gap of `aim`, and has converged if it is within the options' own.
Solution solve_from(const Problem& problem, bool has_primal, double aim, Solution start,
                    const std::vector<double>& beta, const SvmSolverOptions& options,
                    const Job& job, Exact exact) {
  SvmSolverOptions tightened = options;
  tightened.tol = aim;
  SolverState state{
      problem,          tightened, job, {problem, has_primal, job}, {job, "fitting the SVM", 1},
      std::move(start), exact};
  Solution& solution = state.solution;
  state.kernel.move(solution.iterate, beta);

  if (!run_methods(state)) solution.termination = Termination::stalled;
  if (solution.termination != Termination::converged &&
      kkt_violation(problem, solution.iterate).gap() <= options.tol) {
    solution.termination = Termination::converged;
  }
  if (has_primal && solution.primal_weights.empty()) {
    solution.primal_weights = state.kernel.primal_weights(solution.iterate.beta);
  }
  return std::move(solution);
}

// A bound on what the rounding of the kernel's values does to a score.
double rounding_of_scores(const Problem& problem, std::span<const double> beta) {
  double size = 0;
  for (const double value : beta) size += std::abs(value);
  return std::numeric_limits<double>::epsilon() * problem.data->kernel_scale * size;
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
               const SvmSolverOptions& options, const Job& job, Exact exact) {
  const Data& data = *problem.data;
  const double aim =
      data.is_small ? std::clamp(1e-11, 1e-8 * options.tol, options.tol) : options.tol;
  Solution found = solve_from(problem, data.prefers_primal(), aim, {std::move(start)}, beta,
                              options, job, exact);
  if (!data.is_linear() || data.prefers_primal()) return found;

  // A large column can hide the others in the kernel's values, but not in the primal weights.
  const bool stalled = found.termination == Termination::stalled;
  const bool doubtful = found.termination == Termination::converged &&
                        rounding_of_scores(problem, found.iterate.beta) > options.tol / 100;
  if (!stalled && !doubtful) return found;
  return solve_from(problem, true, options.tol,
                    {.iterate = Iterate::zero(problem), .iterations = found.iterations},
                    stalled ? beta : found.iterate.beta, options, job, exact);
}

}  // namespace dmx::svm
