// Blockwise discriminants. The linear ones take one pass, for each class's sufficient statistics.
// The Nystroem kernel Fisher discriminant chooses its landmarks, and then takes one pass for its
// normal equations and two for its leave-one-out projections.
#include "discriminant/blockwise.hpp"

#include <algorithm>
#include <utility>

#include "base/checks.hpp"
#include "discriminant/class_means.hpp"
#include "discriminant/nystroem_fisher.hpp"
#include "kernel_solvers/blockwise.hpp"

namespace dmx::blocks {
namespace {

void add_classes(const Survey& survey, Record& request) {
  request.set("classes", Array::of(survey.classes.labels));
  request.set("class_weights", Array::of(survey.classes.weights));
  request.set("rows", Array::scalar(survey.rows));
}

FisherAnalysis analysis_in(const MapTask& task, const WeightedSubset& subset) {
  const Record& request = task.request;
  const auto labels = request.vector<int>("classes");
  Classes classes{{labels.begin(), labels.end()}, {}, values_in(request, "class_weights")};
  require_length("y", std::ssize(task.labels), task.X.rows());
  for (const Index row : subset.rows) {
    const auto found = std::ranges::lower_bound(labels, task.labels[row]);
    require(found != labels.end() && *found == task.labels[row],
            "the blocks have changed since the fit began");
    classes.of_row.push_back(static_cast<int>(found - labels.begin()));
  }
  return {subset, std::move(classes), request.scalar<Index>("rows"), {}};
}

}  // namespace

Record map_fisher_sums(const MapTask& task) {
  const WeightedSubset subset = task.subset();
  const FisherAnalysis analysis = analysis_in(task, subset);
  return map_feature_sums(task, subset, analysis.targets());
}

Record map_fisher_loo(const MapTask& task) {
  const Record& request = task.request;
  const WeightedSubset subset = task.subset();
  const FisherAnalysis analysis = analysis_in(task, subset);
  const Readout readout{Matrix<double>(request.matrix<double>("map")), values_in(request, "shift"),
                        request.scalar<double>("least_leverage")};
  const auto projection =
      analysis.find_projection(Matrix<double>(request.matrix<double>("misfit")));
  const LooProjections loo(analysis, task.X, landmarks_in(task), readout, projection, task.job);
  Record partial = empty_partial();
  if (request.has("score_weights")) {
    const FisherAnalysis::Scoring scoring{Matrix<double>(request.matrix<double>("score_weights")),
                                          values_in(request, "score_offsets")};
    partial.set("sum_hits", Array::of(loo.hits(scoring, task.job)));
  } else {
    partial.set("sum_spread", Array::of(loo.covariance(projection, task.job)));
    partial.set("list_sample", Array::of(loo.calibration_sample()));
  }
  return partial;
}

LinearClassifier fit_mean_classifier(const MapReduce& map_reduce,
                                     const MeanClassifierOptions& options, const Context& context) {
  const Job job(context);
  ClassMeans means(condense_blocks(map_reduce, Response::labels,
                                   options.threshold != MeanThreshold::midpoint,
                                   options.sample_weight));
  return mean_classifier_of(means, options, job);
}

Fit<LinearClassifier, LinearFisherSummary> fit_fisher(const MapReduce& map_reduce,
                                                      const FisherOptions& options,
                                                      const Context& context) {
  const Job job(context);
  check_shrinkage(options);
  require(
      !options.auto_shrinkage,
      "the automatic shrinkage needs all rows at hand: give a number, such as one that a fit to "
      "a subsample chose");
  ClassMeans means(condense_blocks(map_reduce, Response::labels, true, options.sample_weight));
  return fisher_of(means, options, job);
}

Fit<KernelClassifier, FisherSummary> fit_kernel_fisher(const MapReduce& map_reduce,
                                                       const KernelFisherOptions& options,
                                                       const Context& context) {
  const Job job(context);
  const Index rank = checked_rank(options.rank, options.kernel);
  require_non_negative("alpha", options.alpha);
  Survey survey = Survey::of(map_reduce, Response::labels, options.sample_weight, job);
  const WeightedSubset none;
  const FisherAnalysis analysis(none, survey.classes, survey.rows, options.rule);
  const Index classes = survey.classes.size();
  LandmarkChooser chooser(map_reduce, survey, job);
  const Landmarks landmarks =
      chooser.choose(options.kernel, {options.standardize, options.penalty == Penalty::rkhs}, rank,
                     options.seed, classes);
  Record request{.kind = "features"};
  add_classes(survey, request);
  NystroemFit fit =
      NystroemSystem(landmarks, reduce_feature_sums(map_reduce, landmarks, request, job),
                     std::vector<double>(classes), form_of(options.penalty), job)
          .solve_with_loo(options.alpha, job);

  request.kind = "left_out";
  add_landmarks(landmarks, request);
  request.set("map", Array::of(std::move(fit.readout.map)));
  request.set("shift", Array::of(fit.readout.shift));
  request.set("least_leverage", Array::scalar(fit.readout.intercept_leverage));
  request.set("misfit", Array::of(residual_products_of(fit)));
  auto projection = analysis.find_projection(residual_products_of(fit));
  const Record left_out = map_reduce(request);
  auto scoring = analysis.calibrated(
      analysis.gaussian_scoring(projection, Matrix<double>(left_out.matrix<double>("sum_spread")),
                                job),
      left_out.matrix<double>("list_sample"), job);
  request.set("score_weights", Array::of(scoring.weights));
  request.set("score_offsets", Array::of(scoring.offsets));
  const Matrix<double> hits(map_reduce(request).matrix<double>("sum_hits"));

  const std::vector<Index> terms = chooser.sorted(landmarks, fit.solution.coefficients);
  auto [model, summary] = analysis.assemble(landmarks.space, {landmarks.X, terms}, fit.solution,
                                            std::move(projection), std::move(scoring), hits, job);
  return {KernelClassifier(chooser.with_support(model.record(), terms)), std::move(summary)};
}

}  // namespace dmx::blocks
