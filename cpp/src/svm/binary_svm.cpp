#include "svm/binary_svm.hpp"

#include <algorithm>
#include <utility>

#include "base/checks.hpp"
#include "linalg/vector.hpp"
#include "models/expansion_record.hpp"

namespace dmx::svm {
namespace {

// A column for each SVM: the solver's own weights, or else the sum of its support vectors.
Matrix<double> primal_weights(const Data& data, std::span<const BinarySvm> svms, RowList support,
                              const Job& job) {
  const Index features = data.space.features;
  job.require_memory(8.0 * static_cast<double>(features) * static_cast<double>(svms.size()),
                     "the weights of a linear kernel", "rescale the columns or use fewer classes");
  KernelRows<double> vectors(data.space);
  std::vector<Index> term_of;
  if (!std::ranges::all_of(svms, &BinarySvm::has_primal)) {
    vectors.assign(data.X, support, &job);
    term_of.resize(data.X.rows());
    for (Index term = 0; term < std::ssize(support); ++term) term_of[support[term]] = term;
  }
  Matrix<double> weights(features, std::ssize(svms));
  const Blocks groups{std::ssize(svms), 8};  // As many as fill a cache line of the result.
  for (Index g = 0; g < groups.count(); ++g) {
    Matrix<double> sums(groups[g].count, features, 0.0);
    for (Index m = 0; m < sums.rows(); ++m) {
      job.checkpoint();
      const BinarySvm& svm = svms[groups[g].first + m];
      double* w = sums.row(m);
      std::ranges::copy(svm.primal_weights, w);
      for (std::size_t k = 0; !svm.has_primal() && k < svm.support.size(); ++k) {
        const double beta = svm.dual_coefficients[k];
        for_each_entry(vectors.prepared(), term_of[svm.support[k]],
                       [=](Index j, double value) { w[j] += beta * value; });
      }
    }
    copy(std::as_const(sums).view().transposed(),
         weights.view().middle_cols(groups[g].first, sums.rows()));
  }
  return weights;
}

}  // namespace

BinarySvm BinarySvm::of(const Problem& problem, const Solution& solution) {
  const Iterate& iterate = solution.iterate;
  BinarySvm svm{{},
                {},
                solution.primal_weights,
                intercept_of(problem, iterate),
                kkt_violation(problem, iterate).gap()};
  double squared_norm = 0;
  for (Index i = 0; i < problem.size(); ++i) {
    const double beta = iterate.beta[i];
    if (beta == 0) continue;
    svm.support.push_back(problem.rows[i]);
    svm.dual_coefficients.push_back(beta);
    squared_norm += beta * (problem.targets[i] - iterate.residuals[i]);
    svm.objective += problem.epsilon * std::abs(beta) - beta * problem.targets[i];
  }
  squared_norm = solution.squared_norm.value_or(squared_norm);
  if (const std::vector<double>& w = solution.primal_weights; !w.empty()) {
    squared_norm = dot(w.data(), w.data(), std::ssize(w));
  }
  svm.objective += squared_norm / 2;
  svm.margin = 1 / std::sqrt(std::max(squared_norm, 0.0));
  svm.iterations = solution.iterations;
  svm.termination = solution.termination;
  return svm;
}

WeightedSubset checked_subset(const Table& X, Weights weights, const SvmSolverOptions& options,
                              const Job& job) {
  require_positive("tol", options.tol);
  require_positive("cache_size", options.cache_size);
  require(options.max_iter >= -1, "max_iter is ", options.max_iter,
          ", but must be -1 or not negative");
  check_table("X", X, job);
  return WeightedSubset::of(X.rows(), weights);
}

void check_regularisation(double C) {
  require(C > 0, "C is ", C, ", but must be positive");
}

SvmSolverOptions share_memory(const Data& data, Index rows, Index concurrent,
                              SvmSolverOptions options, const Job& job) {
  constexpr double state_bytes_per_row = 200;  // An estimate for the solver's vectors.
  const auto count = static_cast<double>(rows);
  const double entry_bytes = data.space.sparse ? 24 : 8;
  const double copy =
      data.space.is_precomputed() ? 0 : entry_bytes * static_cast<double>(row_cost(data.X));
  if (data.gram)
    options.cache_size -= 8.0 * static_cast<double>(data.gram->values.size()) / (1 << 20);
  options.cache_size /= static_cast<double>(concurrent);
  const double cache = std::min(options.cache_size * (1 << 20), 8 * count * count);
  job.require_memory(
      static_cast<double>(concurrent) * (cache + count * (copy + state_bytes_per_row)),
      message("an SVM on ", rows, " rows"), "lower cache_size or use fewer rows");
  return options;
}

// Where most of the weight was at the old bounds, it will be at the new ones, so all is scaled to
// them. Where little was, the bounds hardly matter.
double adapt_warm_start(const Problem& problem, std::span<double> beta) {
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
  restore_equality(problem, beta);
  return factor;
}

std::optional<std::vector<double>> warm_start_from(const Problem& problem,
                                                   const KernelExpansion* earlier) {
  if (earlier == nullptr || earlier->outputs() != 1) return std::nullopt;
  std::vector<double> beta(problem.size());
  for (Index term = 0; term < std::ssize(earlier->support()); ++term) {
    const auto found = std::ranges::lower_bound(problem.rows, earlier->support()[term]);
    if (found == problem.rows.end() || *found != earlier->support()[term]) continue;
    beta[found - problem.rows.begin()] = earlier->coefficients()(term, 0);
  }
  adapt_warm_start(problem, beta);
  return beta;
}

Record record_of(std::string_view kind, const Data& data, std::span<const BinarySvm> svms,
                 RowList support, Matrix<double> coefficients, const Job& job) {
  const Index count = std::ssize(svms);
  std::vector<double> intercepts(count);
  std::ranges::transform(svms, intercepts.begin(), &BinarySvm::intercept);
  KernelSpace space = data.space;
  space.features = data.input.cols();
  Record record = terms_record(kind, space, {data.input, support}, std::move(coefficients),
                               std::move(intercepts));
  if (data.keeps_primal || std::ranges::any_of(svms, &BinarySvm::has_primal)) {
    set_primal_weights(record, primal_weights(data, svms, support, job), data.used_columns);
  } else if (data.is_linear() && !space.sparse) {
    record.version =
        2;  // A reader of version 1 takes the coefficients of dense rows from `weights`.
  }
  return record;
}

Record record_of(std::string_view kind, const Data& data, const BinarySvm& svm, const Job& job) {
  return record_of(kind, data, {&svm, 1}, svm.support,
                   Matrix<double>(column_view(svm.dual_coefficients)), job);
}

SvmSummary summary_of(const Data& data, std::span<const BinarySvm> svms) {
  SvmSummary summary{.kernel_scale = data.kernel_scale};
  for (const BinarySvm& svm : svms) {
    if (summary.termination == Termination::converged) summary.termination = svm.termination;
    summary.gap = std::max(summary.gap, svm.gap);
    summary.iterations.push_back(svm.iterations);
    summary.objectives.push_back(svm.objective);
    summary.margins.push_back(svm.margin);
    if (svm.nu) summary.nus.push_back(*svm.nu);
  }
  return summary;
}

}  // namespace dmx::svm
