// Supervised cut points. A few boosted trees (Friedman, 2002) show where in each column the target
// changes, and a kernel then stretches the column there. The trees themselves are thrown away.
#pragma once

#include <vector>

#include "auto_kernel/distinct_rows.hpp"
#include "auto_kernel/sites.hpp"
#include "base/random.hpp"

namespace dmx::auto_kernel {

/// Gains are the falls in the sum of squares, in units of the targets' variance.
struct ColumnCuts {
  std::vector<double> knots;  ///< The mean of each bin, rising. None for a category.
  std::vector<double> gains;  ///< Of the cuts after each bin.
  double total_gain = 0;
  /// That, and the best gain of a cut of all rows, which tells apart columns that no tree took.
  double relevance = 0;
};

/// For each encoded column, from at most some thousands of `rows`. A smooth column gets the gains
/// of its robust one.
std::vector<ColumnCuts> find_cut_points(const Matrix<double>& values, std::span<const Role> roles,
                                        const Outcomes& outcomes, std::vector<Index> rows,
                                        Random& random, const Job& job);

}  // namespace dmx::auto_kernel
