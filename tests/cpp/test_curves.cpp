#include <doctest.h>

#include <cmath>
#include <vector>

#include "dmx/curves.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

TEST_CASE("curves pass through exact points") {
  const std::vector<double> x{1, 4, 9};
  const std::vector<double> y{3, 24, 81};
  const Curve power = fit_power(x, y, {.loss = CurveLoss::squared});
  CHECK(std::abs(power.parameters()[1] - 1.5) < 1e-14);
  CHECK(distance(column_view(fit_polynomial(x, y).predict(x)), column_view(y)) < 1e-13);
  CHECK(power.is_extrapolation(10));
  CHECK(!power.is_extrapolation(9));
  const std::vector<double> filled = fill_gaps(x, std::vector{5.0, std::nan(""), 7.0}, power);
  CHECK(filled[0] == 5);
  CHECK(filled[2] == 7);
  CHECK(std::abs(filled[1] - 24) < 1e-12);
}

}  // namespace
}  // namespace dmx::test
