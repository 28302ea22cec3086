#include <doctest.h>

#include <cmath>

#include "dmx/stats.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

TEST_CASE("moments merge to the statistics of all rows") {
  const Matrix<double> x = random_matrix(300, 5);
  stats::Moments first;
  stats::Moments second;
  first.update(x.view().middle_rows(0, 77));
  second.update(x.view().middle_rows(77, 223));
  first.merge(stats::Moments(second.record()));
  CHECK(distance(first.covariance(), stats::covariance(x)) < 1e-14);
  CHECK(std::abs(first.mean()[4] - stats::mean(x)[4]) < 1e-15);
}

}  // namespace
}  // namespace dmx::test
