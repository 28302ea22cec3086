// A problem that no linear classifier solves.
#pragma once

#include <cmath>
#include <vector>

#include "dmx/metrics.hpp"
#include "dmx/models.hpp"
#include "matrices.hpp"

namespace dmx::test {

/// Two rings, labelled 7 within and -1 without.
struct Rings {
  Matrix<double> X;
  std::vector<int> y;

  explicit Rings(Index rows, std::uint64_t seed = 1) : X(random_matrix(rows, 2, seed)) {
    for (Index i = 0; i < rows; ++i) y.push_back(std::hypot(X(i, 0), X(i, 1)) < 0.7 ? 7 : -1);
  }

  double hit_rate(const KernelClassifier& model) const {
    return hit_rates(y, model.predict(X)).total;
  }
};

}  // namespace dmx::test
