#include "svm/solver.hpp"

#include <algorithm>
#include <utility>

#include "svm/newton.hpp"
#include "svm/smo.hpp"

namespace dmx::svm {
namespace {

// Each takes over where the last leaves off. False if rounding stops them all.
bool run_methods(Attempt& attempt) {
  const Data& data = *attempt.problem.data;
  Outcome outcome = Outcome::imprecise;
  if (data.fits_float && !data.is_small) {
    outcome = run_smo<float>(attempt, Patience::until_newton_pays);
  }
  if (outcome == Outcome::imprecise)
    outcome = run_smo<double>(attempt, Patience::until_newton_pays);
  if (outcome == Outcome::ended) return true;
  // Only a plane holds more digits than the kernel's values do.
  if (outcome == Outcome::imprecise && !data.has_plane) return false;
  return run_newton(attempt) || run_smo<double>(attempt, Patience::endless) == Outcome::ended;
}

}  // namespace

Index Attempt::steps_left() const {
  return (options.max_iter < 0 ? 100'000'000 : options.max_iter) - solution.iterations;
}

bool Attempt::reaches_limit() {
  // Even a fit that is out of time takes its first steps, to have a model.
  if (steps_left() > 0 && (solution.iterations == 0 || !job.out_of_time())) return false;
  solution.termination = steps_left() > 0 ? Termination::time_limit : Termination::iteration_limit;
  return true;
}

Solution solve(const Problem& problem, Point start, const std::vector<double>& beta,
               const SvmSolverOptions& options, const Job& job) {
  SvmSolverOptions aims = options;
  if (problem.data->is_small) aims.tol = std::clamp(1e-11, 1e-8 * options.tol, options.tol);
  Attempt attempt{problem,           aims, job, {problem, job}, {job, "fitting the SVM", 1},
                  {std::move(start)}};
  Solution& solution = attempt.solution;
  attempt.kernel.move(solution.point, beta);

  if (!run_methods(attempt)) solution.termination = Termination::stalled;
  if (solution.termination != Termination::converged &&
      extremes_of(problem, solution.point).gap() <= options.tol) {
    solution.termination = Termination::converged;
  }
  if (problem.data->has_plane && solution.plane.empty()) {
    solution.plane = attempt.kernel.plane(solution.point.beta);
  }
  return std::move(solution);
}

}  // namespace dmx::svm
