// The eigendecomposition and the SVD of a small matrix, by Eigen. Each runs on one thread and
// cannot be cancelled.
#pragma once

#include <vector>

#include "dmx/types.hpp"

namespace dmx {

struct Eigensystem {
  std::vector<double> values;  ///< Rising.
  Matrix<double> vectors;      ///< One a column, with its largest entry positive.
};

/// Reads the lower triangle.
Eigensystem symmetric_eigensystem(ConstView<double> matrix);

struct Svd {
  std::vector<double> values;  ///< Falling.
  Matrix<double> vectors;      ///< The left ones, one a column, with its largest entry positive.
};

/// The matrix must be square.
Svd left_svd(ConstView<double> matrix);

}  // namespace dmx
