#include "base/checks.hpp"
#include "blocks/questions.hpp"
#include "discriminant/class_means.hpp"
#include "linear_model/linear_model.hpp"

namespace dmx::blocks {
namespace {

Fit<LinearRegressor, LinearSummary> fit_planes(const Ask& ask, const RidgeOptions& options,
                                               double tol, const Context& context) {
  const Job job(context);
  checked_alphas(options.alpha, options.alpha_by_target, 0);
  const CondensedGroups groups = ask_condensed(ask, Side::targets, true, options.sample_weight);
  const Condensed& rows = groups.begin()->second;
  const Index targets = rows.columns.cols() - rows.features();
  return linear_model::fit_condensed(
      rows, options.fit_intercept, tol,
      checked_alphas(options.alpha, options.alpha_by_target, targets), job);
}

}  // namespace

Fit<LinearRegressor, LinearSummary> fit_linear_regression(const Ask& ask,
                                                          const LinearRegressionOptions& options,
                                                          const Context& context) {
  linear_model::check_tol(options.tol);
  return fit_planes(
      ask,
      {.alpha = 0, .fit_intercept = options.fit_intercept, .sample_weight = options.sample_weight},
      options.tol, context);
}

Fit<LinearRegressor, LinearSummary> fit_ridge(const Ask& ask, const RidgeOptions& options,
                                              const Context& context) {
  auto fit = fit_planes(ask, options, 0, context);
  fit.summary.triangle = {};
  return fit;
}

LinearClassifier fit_mean_classifier(const Ask& ask, const MeanClassifierOptions& options,
                                     const Context& context) {
  const Job job(context);
  ClassMeans means(ask_condensed(ask, Side::labels, options.threshold != MeanThreshold::midpoint,
                                 options.sample_weight));
  return mean_classifier_of(means, options, job);
}

Fit<LinearClassifier, LinearFisherSummary> fit_fisher(const Ask& ask, const FisherOptions& options,
                                                      const Context& context) {
  const Job job(context);
  check_shrinkage(options);
  require(
      !options.auto_shrinkage,
      "the automatic shrinkage needs all rows at hand: give a number, such as one that a fit to "
      "a sample chose");
  ClassMeans means(ask_condensed(ask, Side::labels, true, options.sample_weight));
  return fisher_of(means, options, job);
}

}  // namespace dmx::blocks
