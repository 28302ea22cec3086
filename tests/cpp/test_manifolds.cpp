#include <doctest.h>

#include <Eigen/LU>

#include "cluster/manifolds/curvature.hpp"
#include "dmx/cluster.hpp"
#include "dmx/eigen.hpp"
#include "linalg/principal_axes.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

TEST_CASE("principal axes are eigenvectors by either route") {
  const Context context;
  const Job job(context);
  for (const Index features : {7, 90}) {
    // Of rank 3, so the last two axes must be made up.
    const Matrix<double> a = plain_product(random_matrix(features, 3), random_matrix(3, 200, 2));
    const PrincipalAxes found = principal_axes(a, 5, 1e-3, job);
    const ConstView<double> axes = found.axes;
    CHECK(distance(plain_product(axes, axes.transposed()), identity(5)) < 1e-12);
    const Matrix<double> image = plain_product(axes, a);
    Matrix<double> expected(5, 5, 0.0);
    for (Index k = 0; k < 3; ++k) expected(k, k) = found.squares[k];
    CHECK(distance(plain_product(image, image.view().transposed()), expected) < 1e-8);
    CHECK(distance(plain_product(axes.transposed(), image), a) < 1e-10);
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
