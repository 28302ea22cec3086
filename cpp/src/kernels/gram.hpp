// Kernel matrices, whole or a tile at a time.
#pragma once

#include <functional>

#include "base/rows.hpp"
#include "kernels/space.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

/// Some rows of a table.
struct Selection {
  Table table;
  RowList rows;

  Index size() const { return std::ssize(rows); }
  Selection part(Range range) const { return {table, rows.subspan(range.first, range.count)}; }
};

/// Takes a tile, and its place among the rows and columns.
using TileVisitor = std::function<void(Range rows, Range cols, ConstView<double> tile)>;

/// Visits the kernel between `left` and `right` on the job's threads, in bounded memory. The tiles
/// of a row come one after another from the left, so a visitor may add them up.
void for_each_tile(const KernelSpace& space, const Selection& left, const Selection& right,
                   const Job& job, const TileVisitor& visit);

/// K(left, right).
Matrix<double> kernel_matrix(const KernelSpace& space, const Selection& left,
                             const Selection& right, const Job& job);

/// K(left, right) times `coefficients`, without the matrix.
Matrix<double> kernel_product(const KernelSpace& space, const Selection& left,
                              const Selection& right, ConstView<double> coefficients,
                              const Job& job);

/// c' K(rows, rows) c, from one triangle and without the matrix.
double kernel_quadratic_form(const KernelSpace& space, const Selection& rows,
                             std::span<const double> c, const Job& job);

/// K(rows, rows).
Symmetric<double> symmetric_gram(const KernelSpace& space, const Selection& rows, const Job& job);

}  // namespace dmx
