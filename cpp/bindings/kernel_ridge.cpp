#include "dmx/kernel_ridge.hpp"

#include <vector>

#include "options.hpp"
#include "summaries.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

Record ridge(const Table& X, ConstView<double> y, Weights weights, const Kernel& kernel,
             bool standardize, const std::vector<double>& alphas, bool fit_intercept,
             const RankParts& rank, const Context& context) {
  const auto options =
      kernel_ridge_options(weights, kernel, standardize, alphas, fit_intercept, rank);
  return record_of(fit_kernel_ridge(X, y, options, context));
}

Record interpolator(const Table& X, ConstView<double> y, Weights weights, const Kernel& kernel,
                    bool standardize, bool fit_intercept, const Context& context) {
  return record_of(
      fit_kernel_interpolator(X, y, {kernel, fit_intercept, standardize, weights}, context));
}

Record ridge_cv(const Table& X, ConstView<double> y, Weights weights, const SearchGrid& grid,
                bool standardize, bool fit_intercept, std::optional<Index> rank,
                const Context& context) {
  return record_of(
      fit_kernel_ridge_cv(X, y, {grid, fit_intercept, standardize, weights, rank}, context));
}

}  // namespace

void bind_kernel_ridge(py::module_& module) {
  define(module, "fit_kernel_ridge", &ridge, "X", "y", "weights", "kernel", "standardize", "alphas",
         "fit_intercept", "rank", "context");
  define(module, "fit_kernel_interpolator", &interpolator, "X", "y", "weights", "kernel",
         "standardize", "fit_intercept", "context");
  define(module, "fit_kernel_ridge_cv", &ridge_cv, "X", "y", "weights", "grid", "standardize",
         "fit_intercept", "rank", "context");
}

}  // namespace dmx::python
