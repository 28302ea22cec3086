#include "dmx/discriminant.hpp"

#include <cstdint>

#include "options.hpp"
#include "summaries.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

Record least_squares(const Table& X, Labels y, Weights weights, const Kernel& kernel,
                     bool standardize, double alpha, bool fit_intercept, const RankParts& rank,
                     const Context& context) {
  return record_of(fit_least_squares_discriminator(
      X, y, {kernel, alpha, fit_intercept, standardize, weights, rank.first, rank.second},
      context));
}

Record fisher(const Table& X, Labels y, Weights weights, const Kernel& kernel, bool standardize,
              double alpha, std::uint8_t penalty, const FisherRule& rule, const RankParts& rank,
              const Context& context) {
  const auto options =
      kernel_fisher_options(weights, kernel, standardize, alpha, penalty, rule, rank);
  return record_of(fit_kernel_fisher(X, y, options, context));
}

Record sparse_fisher(const Table& X, Labels y, Weights weights, const Kernel& kernel,
                     bool standardize, Index n_terms, double alpha, const FisherRule& rule,
                     Index max_candidates, std::uint64_t seed, const Context& context) {
  return record_of(fit_sparse_kernel_fisher(
      X, y, {kernel, n_terms, alpha, rule, max_candidates, seed, standardize, weights}, context));
}

Record fisher_cv(const Table& X, Labels y, Weights weights, const SearchGrid& grid,
                 bool standardize, std::uint8_t penalty, const FisherRule& rule,
                 std::optional<Index> rank, const Context& context) {
  return record_of(fit_kernel_fisher_cv(
      X, y, {grid, Penalty{penalty}, rule, standardize, weights, rank}, context));
}

Record mean_classifier(const Table& X, Labels y, Weights weights, std::uint8_t threshold,
                       bool standardize, const Context& context) {
  return fit_mean_classifier(X, y, {MeanThreshold{threshold}, standardize, weights}, context)
      .record();
}

Record linear_fisher(const Table& X, Labels y, Weights weights, std::optional<double> shrinkage,
                     bool auto_shrinkage, const FisherRule& rule, const Context& context) {
  return record_of(fit_fisher(X, y, {shrinkage, auto_shrinkage, rule, weights}, context));
}

}  // namespace

void bind_discriminant(py::module_& module) {
  define(module, "fit_mean_classifier", &mean_classifier, "X", "y", "weights", "threshold",
         "standardize", "context");
  define(module, "fit_fisher", &linear_fisher, "X", "y", "weights", "shrinkage", "auto_shrinkage",
         "rule", "context");
  define(module, "fit_least_squares_discriminator", &least_squares, "X", "y", "weights", "kernel",
         "standardize", "alpha", "fit_intercept", "rank", "context");
  define(module, "fit_kernel_fisher", &fisher, "X", "y", "weights", "kernel", "standardize",
         "alpha", "penalty", "rule", "rank", "context");
  define(module, "fit_sparse_kernel_fisher", &sparse_fisher, "X", "y", "weights", "kernel",
         "standardize", "n_terms", "alpha", "rule", "max_candidates", "seed", "context");
  define(module, "fit_kernel_fisher_cv", &fisher_cv, "X", "y", "weights", "grid", "standardize",
         "penalty", "rule", "rank", "context");
}

}  // namespace dmx::python
