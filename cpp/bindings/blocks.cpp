// Each fit takes a Python function that asks the blocks, and then the options of its namesake.
#include "dmx/blocks.hpp"

#include "options.hpp"
#include "summaries.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

using blocks::Ask;

Ask asking(py::handle function) {
  return [function](const Record& question) {
    const py::gil_scoped_acquire lock;
    return blocks::merge(to_record(function(from_record(question))), {});  // It makes a copy.
  };
}

Record answer(const Record& question, const Table& X, std::optional<ConstView<double>> y,
              Labels labels, Weights weights, Index number, const Context& context) {
  return blocks::answer(question, {X, y.value_or(ConstView<double>{}), labels, weights, number},
                        context);
}

Record least_squares(py::handle ask, bool fit_intercept, double tol, const Context& context) {
  return record_of(blocks::fit_linear_regression(asking(ask), {fit_intercept, tol}, context));
}

Record ridge(py::handle ask, bool fit_intercept, const std::vector<double>& alphas,
             std::uint8_t form, const Context& context) {
  return record_of(blocks::fit_ridge(
      asking(ask), {alphas.at(0), fit_intercept, RidgeForm{form}, by_target(alphas)}, context));
}

Record mean_classifier(py::handle ask, std::uint8_t threshold, bool standardize,
                       const Context& context) {
  return blocks::fit_mean_classifier(asking(ask), {MeanThreshold{threshold}, standardize}, context)
      .record();
}

Record fisher(py::handle ask, std::optional<double> shrinkage, bool auto_shrinkage,
              const FisherRule& rule, const Context& context) {
  return record_of(blocks::fit_fisher(asking(ask), {shrinkage, auto_shrinkage, rule}, context));
}

Record kernel_ridge(py::handle ask, const Kernel& kernel, bool standardize,
                    const std::vector<double>& alphas, bool fit_intercept, const RankParts& rank,
                    const Context& context) {
  const auto options = kernel_ridge_options({}, kernel, standardize, alphas, fit_intercept, rank);
  return record_of(blocks::fit_kernel_ridge(asking(ask), options, context));
}

Record kernel_fisher(py::handle ask, const Kernel& kernel, bool standardize, double alpha,
                     std::uint8_t penalty, const FisherRule& rule, const RankParts& rank,
                     const Context& context) {
  const auto options = kernel_fisher_options({}, kernel, standardize, alpha, penalty, rule, rank);
  return record_of(blocks::fit_kernel_fisher(asking(ask), options, context));
}

Record kmeans(py::handle ask, bool standardize, const PartitionSearch& search,
              std::optional<ConstView<double>> stacked, double tol, const Context& context) {
  return record_of(blocks::fit_kmeans(
      asking(ask), kmeans_options({}, standardize, search, stacked, tol), context));
}

Matrix<double> describe(py::handle ask, const StatsParts& options, const Context& context) {
  return table_of(blocks::describe(asking(ask), options_of(options), context));
}

}  // namespace

void bind_blocks(py::module_& module) {
  define(module, "block_answer", &answer, "question", "X", "y", "labels", "weights", "number",
         "context");
  define(module, "merge_answers", &blocks::merge, "first", "second", "context");
  define(module, "blocks_linear_regression", &least_squares, "ask", "fit_intercept", "tol",
         "context");
  define(module, "blocks_ridge", &ridge, "ask", "fit_intercept", "alphas", "form", "context");
  define(module, "blocks_mean_classifier", &mean_classifier, "ask", "threshold", "standardize",
         "context");
  define(module, "blocks_fisher", &fisher, "ask", "shrinkage", "auto_shrinkage", "rule", "context");
  define(module, "blocks_kernel_ridge", &kernel_ridge, "ask", "kernel", "standardize", "alphas",
         "fit_intercept", "rank", "context");
  define(module, "blocks_kernel_fisher", &kernel_fisher, "ask", "kernel", "standardize", "alpha",
         "penalty", "rule", "rank", "context");
  define(module, "blocks_kmeans", &kmeans, "ask", "standardize", "search", "starts", "tol",
         "context");
  define(module, "blocks_describe", &describe, "ask", "options", "context");
}

}  // namespace dmx::python
