#include <doctest.h>

#include <cmath>

#include "dmx/kernels.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

TEST_CASE("the Gram matrix of a combined kernel") {
  const Matrix<double> X{{0, 1}, {2, 3}};
  const Matrix<double> expected{{3, std::exp(-4) + 6}, {std::exp(-4) + 6, 27}};
  CHECK(distance(gram(X, Kernel::gaussian(0.5) + 2 * Kernel::linear()), expected) < 1e-14);
}

}  // namespace
}  // namespace dmx::test
