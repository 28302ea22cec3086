// Epsilon-support vector regression (Vapnik, 1995). It solves
//
//   minimise  |w|^2 / 2 + C sum of weight max(0, |y - f(x)| - epsilon)
//
// through the dual of problem.hpp, with one multiplier beta = alpha - alpha* for each row. With nu,
// it finds its own epsilon: see nu.hpp.
#include "base/checks.hpp"
#include "base/columns.hpp"
#include "models/kernel_regressor.hpp"
#include "svm/binary_svm.hpp"
#include "svm/nu.hpp"
#include "svm/routes.hpp"

namespace dmx {
namespace {

using namespace svm;

// `solve_problem(problem, solver options)` gives the SVM, at the cost of so many `solves`.
template <class Options, class Solve>
Fit<KernelRegressor, SvmSummary> fit_tube(
    const Table& X, std::span<const double> y, const Options& options,
    Fit<KernelRegressor, SvmSummary> (*refit)(const Table&, std::span<const double>, const Options&,
                                              const Context&),
    Index solves, Solve solve_problem, const Job& job) {
  const WeightedSubset subset = checked_subset(X, options.sample_weight, options.solver, job);
  require_length("y", std::ssize(y), X.rows());
  check_table("y", column_view(y), job);
  Data data = Data::of(X, subset,
                       {options.kernel, options.default_gamma, {options.standardize, true}}, job);
  plan_one_svm(data, subset.rows, options.solver.cache_size, job, solves);

  // The intercept absorbs a shift of the targets, and those far from zero then keep their digits.
  const double level = middle_point(column_view(y), subset.rows)[0];
  Problem problem{.data = &data};
  for (Index i = 0; i < subset.size(); ++i) {
    const double bound = options.C * subset.weights[i];
    problem.add(subset.rows[i], y[subset.rows[i]] - level, -bound, bound);
  }
  const SvmSolverOptions solver = share_memory(data, problem.size(), 1, options.solver, job);
  BinarySvm svm = solve_problem(problem, solver);
  svm.intercept += level;
  KernelRegressor model(record_of(KernelRegressor::kind, data, svm, job));
  if (options.intervals) {
    model = with_cross_validated_intervals(model, X, y, subset, options, refit, job);
  }
  return {std::move(model), summary_of(data, {&svm, 1})};
}

}  // namespace

Fit<KernelRegressor, SvmSummary> fit_svr(const Table& X, std::span<const double> y,
                                         const SvrOptions& options, const Context& context) {
  const Job job(context);
  check_regularisation(options.C);
  require_non_negative("epsilon", options.epsilon);
  const auto solve_problem = [&](Problem& problem, const SvmSolverOptions& solver) {
    problem.epsilon = options.epsilon;
    const Iterate zero = Iterate::zero(problem);
    const auto start = warm_start_from(problem, options.warm_start).value_or(zero.beta);
    return BinarySvm::of(problem, solve(problem, zero, start, solver, job, Exact::near_margin));
  };
  return fit_tube(X, y, options, &fit_svr, 1, solve_problem, job);
}

Fit<KernelRegressor, SvmSummary> fit_nu_svr(const Table& X, std::span<const double> y,
                                            const NuSvrOptions& options, const Context& context) {
  const Job job(context);
  require_positive("C", options.C);
  check_nu(options.nu);
  double epsilon = 0;
  const auto solve_problem = [&](const Problem& problem, const SvmSolverOptions& solver) {
    const NuSolution found = solve_nu_svr(problem, options.nu, solver, job);
    epsilon = found.problem.epsilon;
    return found.svm();
  };
  auto fit = fit_tube(X, y, options, &fit_nu_svr, usual_nu_solves, solve_problem, job);
  fit.summary.epsilon = epsilon;
  return fit;
}

}  // namespace dmx
