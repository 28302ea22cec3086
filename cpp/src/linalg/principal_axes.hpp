// The leading part of a singular value decomposition.
#pragma once

#include <vector>

#include "base/job.hpp"
#include "dmx/types.hpp"

namespace dmx {

struct PrincipalAxes {
  Matrix<double> axes;          ///< Orthonormal rows, each with its largest entry positive.
  std::vector<double> squares;  ///< The squared singular values, falling.
};

/// The first `count` left singular vectors of A, whose rows must be contiguous. A few dozen rows
/// are solved to rounding. More are iterated, until the squares gain less than `tolerance` times
/// the first one left out.
PrincipalAxes principal_axes(ConstView<double> a, Index count, double tolerance, const Job& job);

/// Makes row `i` a unit vector at right angles to the rows before it, which must be orthonormal. If
/// they span it, it becomes zero and the result is false.
bool orthonormalise_row(MatrixView<double> rows, Index i);

}  // namespace dmx
