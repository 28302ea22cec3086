// A k-d tree (Bentley, 1975) whose leaves are small enough for exact solves. Each split cuts the
// feature that puts the two sides farthest apart in the kernel's distance.
#pragma once

#include <vector>

#include "auto_kernel/ard_kernel.hpp"
#include "base/parallel.hpp"

namespace dmx::auto_kernel {

struct Partition {
  /// A row for each split, the root first: its feature, and its two children. A child is a later
  /// split, or -1 less the number of a leaf. Values up to its threshold go to the first.
  std::vector<Index> splits;
  std::vector<double> thresholds;
  /// The points, leaf after leaf, and where each leaf begins and the last ends.
  std::vector<Index> order;
  std::vector<Index> starts = {0};

  static Partition of(const ArdKernel& kernel, ConstView<double> points, std::vector<Index> members,
                      Index leaf_size, const Job& job);

  Index leaves() const { return std::ssize(starts) - 1; }
  Range leaf(Index k) const { return {starts[k], starts[k + 1] - starts[k]}; }
};

}  // namespace dmx::auto_kernel
