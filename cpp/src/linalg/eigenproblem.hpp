// The eigenvalues and eigenvectors of a small symmetric matrix.
#pragma once

#include <vector>

#include "dmx/types.hpp"

namespace dmx {

struct Eigensystem {
  std::vector<double> values;  ///< Rising.
  Matrix<double> vectors;      ///< One a column, with its largest entry positive.
};

/// Reads the lower triangle. It runs on one thread and cannot be cancelled.
Eigensystem symmetric_eigensystem(ConstView<double> matrix);

}  // namespace dmx
