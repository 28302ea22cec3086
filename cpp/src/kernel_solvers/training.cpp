#include "kernel_solvers/training.hpp"

#include "base/checks.hpp"

namespace dmx {

WeightedSubset dense_subset(const Table& X, Weights weights, const Job& job) {
  require_dense("X", X);
  check_table("X", X, job);
  return WeightedSubset::of(X.rows(), weights);
}

void require_definite(const Kernel& kernel, std::string_view method) {
  require(kernel.is_definite() || kernel.is(Kernel::Kind::precomputed), method,
          " needs a positive semi-definite kernel, which rules out the sigmoid and a polynomial "
          "with a negative coef0 or a fractional degree");
}

void refuse_indefinite_matrix() {
  refuse("the kernel matrix is not positive semi-definite, which this method needs");
}

}  // namespace dmx
