#include <doctest.h>

#include <cmath>

#include "auto_kernel/likelihood.hpp"
#include "auto_kernel/posterior.hpp"
#include "dmx/dmx.hpp"
#include "linalg/box_qp.hpp"
#include "matrices.hpp"
#include "raw_rows.hpp"

namespace dmx::test {
namespace {

using namespace auto_kernel;

// The first of four features is a category.
Matrix<double> mixed_points(Index count) {
  Matrix<double> points = random_matrix(4, count);
  for (Index i = 0; i < count; ++i) points(0, i) = static_cast<double>(i % 3);
  return points;
}

Normals sites_of(Index count, Index systems) {
  Normals sites{random_matrix(count, 2, 5), random_matrix(count, systems, 6)};
  for (Index k = 0; k < sites.precisions.size(); ++k) {
    sites.precisions.data()[k] = std::exp(sites.precisions.data()[k]);
  }
  return sites;
}

TEST_CASE("the gradient of the marginal likelihood is that of finite differences") {
  const Context context;
  const Matrix<double> points = mixed_points(70);
  const std::vector<Index> parameter_of{0, 1, 2, 1};
  for (const Shape shape : {Shape::laplacian, Shape::matern}) {
    for (const Index systems : {1, 2}) {
      const auto evidence = [&](Index parameter, double step) {
        ArdKernel kernel{shape, 1, {0.3, 0.8, 0.1, 0.5}, 1.7};
        Normals sites = sites_of(points.cols(), systems);
        for (Index j = 0; j < 4; ++j)
          kernel.weights[j] *= parameter_of[j] == parameter ? std::exp(step) : 1;
        if (parameter == 3) kernel.amplitude *= std::exp(step);
        for (Index k = 0; parameter == 4 && k < sites.precisions.size(); ++k) {
          sites.precisions.data()[k] /= std::exp(step);
        }
        return block_evidence(kernel, parameter_of, 5, points, sites, 0, Job(context)).evidence;
      };
      const Evidence here = evidence(0, 0);
      for (Index p = 0; p < 5; ++p) {
        const double slope = (evidence(p, 1e-5).value - evidence(p, -1e-5).value) / 2e-5;
        CHECK(std::abs(here.gradient[p] - slope) < 1e-6 * (1 + std::abs(slope)));
        CHECK(here.information(p, p) > 0);
      }
    }
  }
}

// 100 points are solved in double precision, and 600 in single.
TEST_CASE("a cavity is the prediction without that point, exactly and across leaves") {
  const Context context;
  const ArdKernel kernel{Shape::matern, 1, {0.3, 0.8, 0.1, 0.5}, 1.7};
  for (const Index count : {100, 600}) {
    for (const bool has_leaves : {false, true}) {
      Basis basis{mixed_points(count), {0, count}, Matrix<double>(4, 0)};
      if (has_leaves) basis = {basis.points, {0, 30, 65, count}, mixed_points(20)};
      Normals sites = sites_of(count, 1);
      const Normals cavities = solve_posterior(kernel, basis, sites, Job(context)).cavities;
      constexpr Index left_out = 40;
      sites.precisions(left_out, 0) = 1e-12;
      const Posterior without = solve_posterior(kernel, basis, sites, Job(context));

      const auto expand = [&](ConstView<double> terms, ConstView<double> coefficients) {
        Matrix<double> values(1, terms.cols);
        distances<double>(kernel, basis.points.view().middle_cols(left_out, 1), terms, values);
        apply_shape<double>(kernel.shape, values);
        double sum = 0;
        for (Index k = 0; k < terms.cols; ++k) sum += (1 + values(0, k)) * coefficients(k, 1);
        return kernel.amplitude * sum;
      };
      const Index leaf = has_leaves ? 1 : 0;
      const auto [first, size] = basis.leaf(leaf);
      const Index landmarks = basis.landmarks.cols();
      const double predicted =
          expand(basis.points.view().middle_cols(first, size),
                 without.coefficients.view().middle_rows(first, size)) +
          expand(basis.landmarks,
                 without.landmark_coefficients.view().middle_rows(leaf * landmarks, landmarks));
      CHECK(std::abs(cavities.means(left_out, 1) - predicted) < (count == 100 ? 1e-7 : 2e-3));
    }
  }
}

TEST_CASE("a bounded quadratic program meets its optimality conditions") {
  const std::vector<double> x = solve_box_qp(Matrix<double>{{2, 1}, {1, 2}}, std::vector{-6.0, 0.0},
                                             std::vector{-9.0, -1.0}, std::vector{9.0, 1.0});
  CHECK(std::abs(x[0] - 3.5) < 1e-7);
  CHECK(x[1] == -1);
}

TEST_CASE("a learned kernel serves raw rows through a pipeline") {
  const std::vector<RawRow> rows = raw_rows(90);
  std::vector<int> y(90);
  for (Index i = 0; i < 90; ++i) y[i] = static_cast<int>(10 * (i % 3));
  const auto fit = fit_auto_kernel_classifier(rows, y);
  CHECK(fit.summary.loss < fit.summary.constant_loss / 10);
  CHECK(fit.model.predict(rows) == y);
  CHECK(Pipeline(fit.model.record()).predict_labels(rows[2]) == std::vector<std::string>{"20"});
}

}  // namespace
}  // namespace dmx::test
