#include <cmath>
#include <vector>

#include "dmx/curves.hpp"
#include "dmx/discriminant.hpp"
#include "dmx/linear_model.hpp"
#include "harness.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

TEST(least_squares_finds_planted_planes_and_reopens_from_its_record) {
  const Matrix<double> X = random_matrix(40, 3);
  const Matrix<double> planes = random_matrix(2, 3, 2);
  const Matrix<double> y = plain_product(X, planes.view().transposed());
  const auto fit = fit_linear_regression(X, y);
  CHECK(fit.summary.rank == 3 && fit.summary.collinear.empty());
  CHECK_BELOW(distance(fit.model.coefficients(), planes), 1e-15);
  CHECK_BELOW(distance(LinearRegressor(fit.model.record()).predict_interval(X).upper, y), 1e-14);
  CHECK_BELOW(distance(fit_ridge(X, y, {.form = RidgeForm::dual}).model.coefficients(),
                       fit_ridge_cv(X, y, {.alphas = {1}}).model.coefficients()),
              1e-14);
  CHECK_THROWS(std::invalid_argument, "alpha", fit_ridge(X, y, {.alpha = -1}));
}

TEST(curves_pass_through_exact_points) {
  const std::vector<double> x{1, 4, 9};
  const std::vector<double> y{3, 24, 81};
  const Curve power = fit_power(x, y, {.loss = CurveLoss::squared});
  CHECK_BELOW(std::abs(power.parameters()[1] - 1.5), 1e-14);
  CHECK_BELOW(distance(column_view(fit_polynomial(x, y).predict(x)), column_view(y)), 1e-13);
  CHECK(power.is_extrapolation(10) && !power.is_extrapolation(9));
  const std::vector<double> filled = fill_gaps(x, std::vector{5.0, std::nan(""), 7.0}, power);
  CHECK(filled[0] == 5 && filled[2] == 7);
  CHECK_BELOW(std::abs(filled[1] - 24), 1e-12);
}

TEST(fisher_parts_slanted_classes_that_the_nearest_mean_does_not) {
  const Matrix<double> X{{0, 0}, {5, 5.1}, {10, 10}, {3, 4}, {8, 9.1}, {13, 14}};
  const std::vector<int> y{3, 3, 3, 7, 7, 7};
  CHECK(fit_fisher(X, y).model.predict(X) == y);
  const LinearClassifier nearest = fit_mean_classifier(X, y);
  CHECK(nearest.predict(X) == std::vector{3, 3, 7, 3, 7, 7});
  CHECK_THROWS(std::invalid_argument, "Fisher", nearest.predict_proba(X));
}

}  // namespace
}  // namespace dmx::test
