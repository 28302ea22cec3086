#include <doctest.h>

#include <Eigen/LU>

#include "cluster/manifolds/curvature.hpp"
#include "dmx/cluster.hpp"
#include "dmx/eigen.hpp"
#include "linalg/principal_axes.hpp"
#include "linalg/vector.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

TEST_CASE("principal axes are singular vectors by either route") {
  const Context context;
  const Job job(context);
  PcaSolver solver{};
  SUBCASE("SVD") {
    solver = PcaSolver::svd;
  }
  SUBCASE("covariance") {
    solver = PcaSolver::covariance;
  }
  for (const Index features : {7, 90}) {
    // Of rank 3, so the last two axes must be made up.
    const Matrix<double> a = plain_product(random_matrix(features, 3), random_matrix(3, 200, 2));
    const PrincipalAxes found = principal_axes(a, 5, 1e-3, solver, job);
    const ConstView<double> axes = found.axes;
    CHECK(distance(plain_product(axes, axes.transposed()), identity(5)) < 1e-12);
    const Matrix<double> image = plain_product(axes, a);
    Matrix<double> expected(5, 5, 0.0);
    for (Index k = 0; k < 3; ++k) expected(k, k) = found.squares[k];
    CHECK(distance(plain_product(image, image.view().transposed()), expected) < 1e-8);
    CHECK(distance(plain_product(axes.transposed(), image), a) < 1e-10);
  }
}

// In A A', the last two squares would lie below the rounding of the first.
TEST_CASE("principal axes keep singular values far below the largest") {
  const Context context;
  const std::vector<double> values{1, 1e-4, 1e-9, 1e-11};
  const auto orthonormal_rows = [](Index cols) {
    Matrix<double> rows = random_matrix(4, cols, cols);
    for (Index k = 0; k < 4; ++k) REQUIRE(orthonormalise_row(rows, k));
    return rows;
  };
  for (const Index features : {7, 40, 90}) {
    CAPTURE(features);
    const Matrix<double> left = orthonormal_rows(features);
    Matrix<double> right = orthonormal_rows(3000);
    for (Index k = 0; k < 4; ++k) scale(right.row(k), values[k], right.cols());
    const PrincipalAxes found = principal_axes(plain_product(left.view().transposed(), right), 4,
                                               1e-3, PcaSolver::svd, Job(context));
    for (Index k = 0; k < 4; ++k) {
      CHECK(std::abs(std::sqrt(found.squares[k]) - values[k]) < 1e-14);
      CHECK(std::abs(dot(found.axes.row(k), left.row(k), features)) > 1 - 1e-8);
    }
  }
}

TEST_CASE("polar curvature is the diameter times the polar sines") {
  const Context context;
  const Matrix<double> cloud = random_matrix(5, 9);
  const Matrix<double> found =
      cluster::polar_curvatures(cloud, Matrix<Index>{{4, 1, 7}}, Job(context));
  const Eigen::MatrixXd simplex = to_eigen(cloud.view())(Eigen::placeholders::all, {4, 1, 7, 2});
  double diameter = 0;
  double sines = 0;
  for (Index v = 0; v < 4; ++v) {
    Eigen::Matrix<double, 5, 3> edges;
    for (Index k = 0; k < 3; ++k) edges.col(k) = simplex.col((v + k + 1) % 4) - simplex.col(v);
    const Eigen::Matrix3d gram = edges.transpose() * edges;
    diameter = std::max(diameter, gram.diagonal().maxCoeff());
    sines += gram.determinant() / gram.diagonal().prod() / 4;
  }
  CHECK(std::abs(found(0, 2) - diameter * sines) < 1e-12);
  CHECK(std::isinf(found(0, 4)));
}

// The eigenvectors of the covariance would tilt the thin axis by about 1e-12.
TEST_CASE("the basis of a thin flat has the accuracy of an SVD") {
  Matrix<double> axes = random_matrix(4, 4);
  for (Index k = 0; k < 4; ++k) REQUIRE(orthonormalise_row(axes, k));
  Matrix<double> coordinates = random_matrix(400, 2, 2);
  for (Index i = 0; i < coordinates.rows(); ++i) coordinates(i, 1) *= 4e-3;
  const Matrix<double> X = plain_product(coordinates, axes.view().middle_rows(0, 2));
  for (const ManifoldOptions& options : {ManifoldOptions{}, ManifoldOptions{.n_clusters = 1}}) {
    const std::vector<Manifold> found = fit_manifolds(X, options).model.manifolds();
    REQUIRE(found.size() == 1);
    REQUIRE(found[0].dimension() == 2);
    const Matrix<double> tilt =
        plain_product(found[0].basis, axes.view().middle_rows(2, 2).transposed());
    CHECK(distance(tilt, Matrix<double>(2, 2, 0.0)) < 1e-13);
  }
}

TEST_CASE("manifolds label and measure new rows") {
  Matrix<double> X = random_matrix(100, 2);
  for (Index i = 0; i < X.rows(); ++i) X(i, 1) = i < 60 ? 0 : X(i, 0) + 5;
  const auto fit = fit_manifolds(X);
  const std::vector<Manifold> found = fit.model.manifolds();
  REQUIRE(found.size() == 2);
  CHECK(found[0].size == 60);
  CHECK(found[1].dimension() == 1);
  const Matrix<double> rows{{9, 0}, {9, 14}, {-2, 3.5}};
  CHECK(fit.model.predict(rows) == std::vector{0, 1, Manifolds::noise});
  CHECK(std::abs(fit.model.transform(rows)(2, 0) - 3.5) < 1e-12);

  Record record = fit.model.record();
  record.set("dimensions", Array::of(std::vector<Index>{1, 2}));
  CHECK_THROWS_WITH_AS(Manifolds{record}, doctest::Contains("out of range"), std::invalid_argument);
}

}  // namespace
}  // namespace dmx::test
