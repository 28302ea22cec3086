// The kernel Fisher discriminant (Mika et al., 1999), for any number of classes: maximise
// a' B a / a' (W + alpha R) a, with B and W the between-class and within-class scatter of the
// kernel's columns, and R either K or I. It is solved as a kernel ridge regression: see
// fisher_analysis.hpp.
#include <utility>

#include "base/checks.hpp"
#include "discriminant/nystroem_fisher.hpp"
#include "dmx/discriminant.hpp"
#include "kernel_solvers/ridge_search.hpp"

namespace dmx {
namespace {

Fit<KernelClassifier, FisherSummary> fit_exact(const Training& training,
                                               const FisherAnalysis& analysis, double alpha,
                                               Penalty penalty, Labels labels, const Job& job) {
  const Groups groups = groups_among(labels, training.X.rows(), training.subset.rows);
  require_ridge_memory(training, analysis.classes().size(), job);
  const Matrix<double> targets = analysis.targets().rows({0, training.size()});
  const RidgeSolution regression =
      solve_ridge_with_loo(training, targets, alpha, form_of(penalty), groups, job);
  return analysis.finish(training.space, training.rows(), regression, job, groups);
}

}  // namespace

Fit<KernelClassifier, FisherSummary> fit_kernel_fisher(const Table& X, Labels y,
                                                       const KernelFisherOptions& options,
                                                       const Context& context) {
  const Job job(context);
  require_non_negative("alpha", options.alpha);
  const Kernel kernel = definite_form(options.kernel, "Fisher analysis");
  const WeightedSubset subset = dense_subset(X, options.sample_weight, job);
  const FisherAnalysis analysis(subset, y, X.rows(), options.rule);
  const SpaceOptions preparation{options.standardize, options.penalty == Penalty::rkhs};
  const Training training{X, subset, choose_space(X, subset, kernel, preparation, job)};
  if (options.rank) {
    return fit_nystroem_fisher(training, analysis, options.alpha, options.penalty, *options.rank,
                               options.seed, job);
  }
  return fit_exact(training, analysis, options.alpha, options.penalty, {}, job);
}

Fit<KernelClassifier, KernelFisherCvSummary> fit_kernel_fisher_cv(
    const Table& X, Labels y, const KernelFisherCvOptions& options, const Context& context) {
  const Job job(context);
  const WeightedSubset subset = dense_subset(X, options.sample_weight, job);
  const FisherAnalysis analysis(subset, y, X.rows(), options.rule);
  SearchGrid grid = options.grid;
  if (grid.kernels.empty()) {
    grid.kernels = {Kernel::linear(), Kernel::polynomial(2), Kernel::gaussian(),
                    Kernel::laplacian()};
    grid.may_drop_kernels = true;
  }
  const SearchProblem problem{X,
                              subset,
                              analysis.targets(false),
                              form_of(options.penalty),
                              options.standardize,
                              &analysis.classes(),
                              options.groups};
  SearchResult found = options.rank ? search_nystroem(problem, grid, *options.rank, job)
                                    : search_exact(problem, grid, job);
  auto fit = options.rank ? fit_nystroem_fisher(found.best, analysis, found.alpha, options.penalty,
                                                *options.rank, grid.seed, job)
                          : fit_exact(found.best, analysis, found.alpha, options.penalty,
                                      options.groups, job);
  return {std::move(fit.model), {std::move(fit.summary), std::move(found.summary)}};
}

}  // namespace dmx
