#include <algorithm>

#include "base/checks.hpp"
#include "base/random.hpp"
#include "svm/machine.hpp"

namespace dmx {
namespace {

using namespace svm;

// The rows at their bounds will be the loneliest, so it starts from those least like a few others.
std::vector<double> lonely_start(const Problem& problem, const Job& job) {
  std::vector<Index> order = sequence(problem.size());
  const std::vector<Index> others =
      Random(0).sample(order, std::min<Index>(problem.size() / 8 + 1, 256));
  const Data& data = *problem.data;
  const Matrix<double> likeness =
      kernel_product(data.space, {data.X, problem.rows}, {data.X, pick(problem.rows, others)},
                     column_view(pick(problem.upper, others)), job);
  check_table("the sum of the kernel", likeness, job);
  std::ranges::stable_sort(order, {}, [&](Index i) { return likeness(i, 0); });

  std::vector<double> beta(problem.size());
  double left = problem.total;
  for (const Index i : order) {
    if (left <= 1e-13 * problem.total) break;
    beta[i] = left >= (1 - 1e-13) * problem.upper[i] ? problem.upper[i] : left;
    left -= beta[i];
  }
  return beta;
}

}  // namespace

Fit<KernelDetector, SvmSummary> fit_one_class_svm(const Table& X, const OneClassSvmOptions& options,
                                                  const Context& context) {
  const Job job(context);
  require(options.nu > 0 && options.nu <= 1, "nu is ", options.nu,
          ", but must be above 0 and at most 1");
  const Sample sample = checked_sample(X, options.sample_weight, options.solver, job);
  const Data data = Data::of(
      X, sample, {options.kernel, options.default_gamma, {options.standardize, false}}, job);

  Problem problem{.data = &data, .total = options.nu * sample.total_weight()};
  for (Index i = 0; i < sample.size(); ++i) problem.add(sample.rows[i], 0, 0, sample.weights[i]);
  share_memory(data, problem.size(), 1, options.solver,
               job);  // It refuses before the start is made.
  const Solution solution =
      solve_alone(problem, lonely_start(problem, job), options.warm_start, options.solver, job);
  Machine machine = Machine::of(problem, solution);
  // Rows on the boundary count as inside, whatever the tolerance and the rounding left of them.
  const double rounding = std::min(1e-13 * data.kernel_scale * problem.total, options.solver.tol);
  if (machine.termination == Termination::converged) {
    machine.offset = std::max(machine.offset, extremes_of(problem, solution.point).top + rounding);
  }
  return {KernelDetector(record_of(KernelDetector::kind, data, machine, job)),
          summary_of(data, {&machine, 1})};
}

}  // namespace dmx
