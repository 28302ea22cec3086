#include <doctest.h>

#include "dmx/eigen.hpp"
#include "dmx/kernels.hpp"

namespace dmx::test {
namespace {

TEST_CASE("Eigen matrices pass both ways without a copy") {
  const Eigen::MatrixXd X{{1, 2, 3}, {4, 5, 6}, {7, 8, 10}};
  const auto corner = X.bottomRightCorner(2, 2);
  CHECK(from_eigen(corner).data == &X(1, 1));
  const Matrix<double> K = gram(from_eigen(corner), Kernel::linear());
  CHECK(to_eigen(K).data() == K.data());
  CHECK(to_eigen(K) == Eigen::Matrix2d{{61, 100}, {100, 164}});
}

}  // namespace
}  // namespace dmx::test
