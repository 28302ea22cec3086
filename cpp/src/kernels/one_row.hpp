// The kernel between one row and a basis. Packing the basis for tiles would take longer than this.
#pragma once

#include "kernels/space.hpp"

namespace dmx {

/// Whether `kernel_row` serves this space: one kernel that needs no prepared copy of a dense basis.
bool reads_directly(const KernelSpace& space);

/// One row of values, with a column for each row of the basis. Those rows must be contiguous.
Matrix<double> kernel_row(const KernelSpace& space, const Table& table, Index row,
                          ConstView<double> basis, const Job& job);

}  // namespace dmx
