// Eigen's decompositions, for small matrices and for the blocks of large ones. They are slow to
// compile, so one file instantiates them all. Each runs on one thread, and only one that takes a
// job can be cancelled.
#pragma once

#include <vector>

#include "base/job.hpp"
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

/// Turns the upper triangle of A = L D L' into D and L', by Cholesky. It is false if a pivot is not
/// above its entry of `floors`.
template <class T>
bool factor_ldlt(MatrixView<T> a, const T* floors);

/// x <- inverse(U) x or inverse(U') x, for a unit upper triangle U with contiguous rows and one
/// column x.
template <class T>
void substitute(ConstView<T> u, MatrixView<T> x, bool transposed);

/// Updates the square `triangle` to the R of itself with `rows` below it, by Householder QR.
void absorb_by_panels(Matrix<double>& triangle, ConstView<double> rows, const Job& job);

/// Reduces the upper triangle of A to T = Q' A Q. Row k of `a` becomes the v of Q's reflection k,
/// I - v v', and `off_diagonal` gets one value fewer than `diagonal`.
void tridiagonalise(MatrixView<double> a, double* diagonal, double* off_diagonal);

}  // namespace dmx
