// The triangle R of A = Q R, by Householder's reflections. Q is never kept.
#pragma once

#include <span>

#include "linalg/row_stream.hpp"

namespace dmx {

/// Makes the square `triangle` that of itself with more rows below it.
void absorb_rows(Matrix<double>& triangle, ConstView<double> rows, const Job& job);

Matrix<double> triangle_of(const RowStream& rows, const Job& job);

/// Of the rows below a diagonal matrix.
Matrix<double> triangle_of(std::span<const double> diagonal, ConstView<double> rows,
                           const Job& job);

/// The X that minimises |C X - B|^2 + |X|^2.
Matrix<double> solve_damped(ConstView<double> c, ConstView<double> b, const Job& job);

}  // namespace dmx
