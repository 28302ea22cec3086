#include <cstdint>
#include <vector>

#include "dmx/curves.hpp"
#include "dmx/linear_model.hpp"
#include "options.hpp"
#include "summaries.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

using Values = std::span<const double>;

Record least_squares(const Table& X, ConstView<double> y, Weights weights, bool fit_intercept,
                     double tol, const Context& context) {
  return record_of(fit_linear_regression(X, y, {fit_intercept, tol, weights}, context));
}

Record ridge(const Table& X, ConstView<double> y, Weights weights, bool fit_intercept,
             const std::vector<double>& alphas, std::uint8_t form, const Context& context) {
  return record_of(fit_ridge(
      X, y, {alphas.at(0), fit_intercept, RidgeForm{form}, by_target(alphas), weights}, context));
}

Record ridge_cv(const Table& X, ConstView<double> y, Weights weights, bool fit_intercept,
                const std::vector<double>& alphas, bool alpha_per_target, bool keep_errors,
                const Context& context) {
  return record_of(
      fit_ridge_cv(X, y, {alphas, fit_intercept, alpha_per_target, keep_errors, weights}, context));
}

Record polynomial(Values x, Values y, Weights weights, Index degree, bool fit_intercept,
                  const Context& context) {
  return fit_polynomial(x, y, {degree, fit_intercept, weights}, context).record();
}

template <auto Fitter>
Record growth(Values x, Values y, Weights weights, std::uint8_t loss, const Context& context) {
  return Fitter(x, y, {CurveLoss{loss}, weights}, context).record();
}

}  // namespace

void bind_regression(py::module_& module) {
  define(module, "fit_linear_regression", &least_squares, "X", "y", "weights", "fit_intercept",
         "tol", "context");
  define(module, "fit_ridge", &ridge, "X", "y", "weights", "fit_intercept", "alphas", "form",
         "context");
  define(module, "fit_ridge_cv", &ridge_cv, "X", "y", "weights", "fit_intercept", "alphas",
         "alpha_per_target", "keep_errors", "context");
  define(module, "fit_polynomial", &polynomial, "x", "y", "weights", "degree", "fit_intercept",
         "context");
  define(module, "fit_exponential", &growth<&fit_exponential>, "x", "y", "weights", "loss",
         "context");
  define(module, "fit_power", &growth<&fit_power>, "x", "y", "weights", "loss", "context");
}

}  // namespace dmx::python
