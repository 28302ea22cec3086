// The truncated singular value decomposition (SVD), which gives the principal axes of a centred
// matrix A. Few rows are decomposed directly. More take randomised subspace iteration (after Halko,
// Martinsson and Tropp, 2011), which decomposes A's projection on the subspace at each step.
#pragma once

#include <cstdint>
#include <vector>

#include "base/job.hpp"
#include "dmx/types.hpp"

namespace dmx {

enum class PcaSolver : std::uint8_t {
  svd,         ///< A QR of A' and then an SVD of R (Chan, 1982).
  covariance,  ///< The eigenvectors of A A': quicker, but blind below 1e-8 of the largest value.
};

struct PrincipalAxes {
  Matrix<double> axes;          ///< Orthonormal rows, each with its largest entry positive.
  std::vector<double> squares;  ///< The squared singular values, falling.
};

/// The first `count` left singular vectors of A, whose rows must be contiguous. A few dozen rows
/// are solved to rounding. More are iterated, until the squares gain less than `tolerance` times
/// the first one left out.
PrincipalAxes principal_axes(ConstView<double> a, Index count, double tolerance, PcaSolver solver,
                             const Job& job);

/// Gram-Schmidt: makes row `i` a unit vector orthogonal to the rows before it, which must be
/// orthonormal. If they span it, it becomes zero and the result is false.
bool orthonormalise_row(MatrixView<double> rows, Index i);

}  // namespace dmx
