#include "svm/machine.hpp"

#include <algorithm>
#include <utility>

#include "base/checks.hpp"
#include "linalg/vector.hpp"
#include "models/expansion_record.hpp"

namespace dmx::svm {

Machine Machine::of(const Problem& problem, const Solution& solution) {
  const Point& point = solution.point;
  Machine machine{
      {}, {}, solution.plane, offset_of(problem, point), extremes_of(problem, point).gap()};
  double squared_norm = 0;
  for (Index i = 0; i < problem.size(); ++i) {
    const double beta = point.beta[i];
    if (beta == 0) continue;
    machine.support.push_back(problem.rows[i]);
    machine.coefficients.push_back(beta);
    squared_norm += beta * (problem.targets[i] - point.residuals[i]);
    machine.objective += problem.epsilon * std::abs(beta) - beta * problem.targets[i];
  }
  if (const std::vector<double>& w = solution.plane; !w.empty()) {
    squared_norm = dot(w.data(), w.data(), std::ssize(w));
  }
  machine.objective += squared_norm / 2;
  machine.margin = 1 / std::sqrt(std::max(squared_norm, 0.0));
  machine.iterations = solution.iterations;
  machine.termination = solution.termination;
  return machine;
}

WeightedSubset checked_sample(const Table& X, Weights weights, const SvmSolverOptions& options,
                              const Job& job) {
  require_positive("tol", options.tol);
  require_positive("cache_size", options.cache_size);
  require(options.max_iter >= -1, "max_iter is ", options.max_iter,
          ", but must be -1 or not negative");
  check_table("X", X, job);
  return WeightedSubset::of(X.rows(), weights);
}

void check_price(double C) {
  require(C > 0, "C is ", C, ", but must be positive");
}

SvmSolverOptions share_memory(const Data& data, Index rows, Index ways, SvmSolverOptions options,
                              const Job& job) {
  const auto count = static_cast<double>(rows);
  const double entry = data.space.sparse ? 24 : 8;
  const double copy =
      data.space.is_precomputed() ? 0 : entry * static_cast<double>(row_cost(data.X));
  options.cache_size /= static_cast<double>(ways);
  const double cache = std::min(options.cache_size * (1 << 20), 8 * count * count);
  job.require_memory(static_cast<double>(ways) * (cache + count * (copy + 200)),
                     message("an SVM on ", rows, " rows"), "lower cache_size or use fewer rows");
  return options;
}

// Where most of the weight was at the old bounds, it will be at the new ones, so all is scaled to
// them. Where little was, the bounds hardly matter.
void adapt_start(const Problem& problem, std::span<double> beta) {
  const auto bound = [&](Index i) { return beta[i] > 0 ? problem.upper[i] : problem.lower[i]; };
  const auto is_at_bound = [&](Index i, double factor) {
    return factor * beta[i] / bound(i) > 1 - 1e-9;
  };
  double factor = infinity;
  for (Index i = 0; i < problem.size(); ++i) {
    if (beta[i] != 0 && bound(i) != 0) factor = std::min(factor, bound(i) / beta[i]);
  }
  double lead = 0;
  for (Index i = 0; i < problem.size(); ++i) {
    lead += is_at_bound(i, factor) ? std::abs(beta[i]) : -std::abs(beta[i]);
  }
  if (!(lead > 0) || !std::isfinite(factor) || problem.total != 0) factor = 1;
  for (Index i = 0; i < problem.size(); ++i) {
    if (beta[i] != 0)
      beta[i] = bound(i) == 0 || is_at_bound(i, factor) ? bound(i) : factor * beta[i];
  }
  rebalance(problem, beta);
}

std::optional<std::vector<double>> earlier_start(const Problem& problem,
                                                 const KernelExpansion* earlier) {
  if (earlier == nullptr || earlier->outputs() != 1) return std::nullopt;
  std::vector<double> beta(problem.size());
  for (Index term = 0; term < std::ssize(earlier->support()); ++term) {
    const auto found = std::ranges::lower_bound(problem.rows, earlier->support()[term]);
    if (found == problem.rows.end() || *found != earlier->support()[term]) continue;
    beta[found - problem.rows.begin()] = earlier->coefficients()(term, 0);
  }
  adapt_start(problem, beta);
  return beta;
}

Record record_of(std::string_view kind, const Data& data, std::span<const Machine> machines,
                 RowList support, Matrix<double> coefficients, const Job& job) {
  const Index count = std::ssize(machines);
  std::vector<double> offsets(count);
  std::ranges::transform(machines, offsets.begin(), &Machine::offset);
  Record record = terms_record(kind, data.space, {data.X, support}, std::move(coefficients),
                               std::move(offsets));
  if (!machines[0].plane.empty()) {
    Matrix<double> planes(data.space.features, count);
    for (Index m = 0; m < count; ++m) {
      job.checkpoint();
      copy(column_view(machines[m].plane), planes.view().middle_cols(m, 1));
    }
    record.set("weights", Array::of(std::move(planes)));
  }
  return record;
}

Record record_of(std::string_view kind, const Data& data, const Machine& machine, const Job& job) {
  return record_of(kind, data, {&machine, 1}, machine.support,
                   Matrix<double>(column_view(machine.coefficients)), job);
}

SvmSummary summary_of(const Data& data, std::span<const Machine> machines) {
  SvmSummary summary{.kernel_scale = data.kernel_scale};
  for (const Machine& machine : machines) {
    if (summary.termination == Termination::converged) summary.termination = machine.termination;
    summary.gap = std::max(summary.gap, machine.gap);
    summary.iterations.push_back(machine.iterations);
    summary.objectives.push_back(machine.objective);
    summary.margins.push_back(machine.margin);
  }
  return summary;
}

}  // namespace dmx::svm
