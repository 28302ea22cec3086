// Tall-skinny Householder QR (TSQR; Demmel, Grigori, Hoemmen and Langou, 2012). It gives the
// triangular factor R of A = Q R from one pass over the rows, for least squares where the normal
// equations lose too many digits. Q is never kept.
#pragma once

#include <span>

#include "linalg/row_stream.hpp"

namespace dmx {

/// Updates the square `triangle` to the R of itself with more rows below it.
void absorb_rows(Matrix<double>& triangle, ConstView<double> rows, const Job& job);

Matrix<double> triangle_of(const RowStream& rows, const Job& job);

/// The R of a diagonal matrix with these rows below it.
Matrix<double> triangle_of(std::span<const double> diagonal, ConstView<double> rows,
                           const Job& job);

/// Damped (ridge) least squares: the X that minimises |C X - B|^2 + |X|^2.
Matrix<double> solve_damped(ConstView<double> c, ConstView<double> b, const Job& job);

}  // namespace dmx
