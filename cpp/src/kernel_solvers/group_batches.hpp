// Exact leave-group-out cross-validation (An, Liu and Venkatesh, 2007) needs each group's diagonal
// block of an inverse. Small groups share one solve for those.
#pragma once

#include <vector>

#include "base/groups.hpp"
#include "base/parallel.hpp"

namespace dmx {

struct GroupBatch {
  std::vector<Index> rows;    ///< Group after group. The first is the least.
  std::vector<Range> groups;  ///< Within `rows`.

  /// The identity matrix's columns at `rows`, from row `first` to row `size`.
  Matrix<double> unit_columns(Index first, Index size) const;
};

std::vector<GroupBatch> batches_of(const Groups& groups);

/// The memory that the largest batch takes, beside a matrix of this size.
double bytes_per_batch(const std::vector<GroupBatch>& batches, Index size);

}  // namespace dmx
