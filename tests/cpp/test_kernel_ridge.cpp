#include <doctest.h>

#include <vector>

#include "dmx/kernel_ridge.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

TEST_CASE("kernel ridge leaves residuals of alpha times the coefficients") {
  const Matrix<double> X = random_matrix(300, 3);
  const Matrix<double> y = random_matrix(300, 1, 2);
  const auto fit = fit_kernel_ridge(X, y, {.kernel = Kernel::laplacian(), .alpha = 0.25});
  Matrix<double> restored = fit.model.predict(X);
  for (Index i = 0; i < 300; ++i) restored(i, 0) += 0.25 * fit.model.coefficients()(i, 0);
  CHECK(distance(restored, y) < 1e-11);
  CHECK(fit.summary.residual < 1e-11);
}

TEST_CASE("a hyperparameter search gives leave-one-out residuals") {
  const Matrix<double> X{{1}, {2}, {3}};
  const std::vector<double> y{1, 2, 4};
  const auto fit = fit_kernel_ridge_cv(X, column_view(y),
                                       {.grid = {.kernels = {Kernel::linear()}, .alphas = {1}},
                                        .fit_intercept = false,
                                        .standardize = false});
  const Matrix<double> expected{{-1. / 7}, {-4. / 11}, {1.5}};
  CHECK(distance(fit.summary.loo_residuals, expected) < 1e-14);
}

TEST_CASE("the interpolant meets its targets") {
  const Matrix<double> X = random_matrix(40, 5);
  const Matrix<double> y = random_matrix(40, 2, 2);
  CHECK(distance(fit_kernel_interpolator(X, y).model.predict(X), y) < 1e-9);
}

}  // namespace
}  // namespace dmx::test
