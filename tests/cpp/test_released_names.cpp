// Names that a release had, and that stay as aliases.
#include <doctest.h>

#include <cmath>
#include <vector>

#include "dmx/blocks.hpp"
#include "dmx/cluster.hpp"
#include "dmx/linear_model.hpp"
#include "dmx/planes.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

TEST_CASE("released names still work") {
  const Matrix<double> X{{0}, {1}, {5}};
  const Matrix<double> y{{1}, {3}, {11}};
  const auto ridge = fit_ridge(X, y, {.form = RidgeForm::by_shape});
  const Planes& planes = ridge.model;
  CHECK(std::abs(planes.coefficients()(0, 0) - 28.0 / 15) < 1e-14);
  CHECK(RidgeForm::by_shape == RidgeForm::automatic);

  CHECK(Seeding::spread == Seeding::kmeans_plus_plus);
  CHECK(fit_kmeans(X, {.n_clusters = 2, .seeding = Seeding::spread}).summary.inertia == 0.5);

  const blocks::Ask ask = [&](const Record& question) {
    return blocks::merge(Record{}, blocks::answer(question, {.X = X, .y = y}));
  };
  CHECK(distance(blocks::fit_ridge(ask).model.coefficients(), planes.coefficients()) < 1e-14);

  CHECK(distance(linkage_of_pairs(std::vector{1.0, 5.0, 4.0}, Linkage::average),
                 Matrix<double>{{0, 1, 1, 2}, {2, 3, 4.5, 3}}) == 0);
}

}  // namespace
}  // namespace dmx::test
