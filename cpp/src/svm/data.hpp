// The table of a fit as all of its machines see it.
#pragma once

#include <vector>

#include "base/weighted_subset.hpp"
#include "dmx/svm.hpp"
#include "kernels/space.hpp"

namespace dmx::svm {

struct DataOptions {
  const Kernel& kernel;
  DefaultGamma default_gamma;
  SpaceOptions space;
};

struct Data {
  Table X;
  KernelSpace space;
  std::vector<double> diagonal = {};  ///< k(x, x) by row of the table, for the rows in the subset.
  double kernel_scale = 0;            ///< The largest of those, in size.
  double nonzeros = 0;                ///< Of a prepared row, on average.
  bool fits_float = false;  ///< Whether rows and kernel are in the range of single precision.
  bool has_plane = false;   ///< Whether the kernel is linear, with room for its weights.
  /// So few rows take next to no time, and are solved far beyond `tol`. Every form of a small table
  /// then gives one model to many digits.
  bool is_small = false;

  static Data of(const Table& X, const WeightedSubset& subset, const DataOptions& options,
                 const Job& job);

  /// Whether so many planes are small beside the table. Those of a wide sparse table may not be.
  bool has_room_for_planes(Index count) const;

  /// About how long one kernel value takes in single precision. The solver chooses its routes by
  /// such estimates, in nanoseconds, and never by the clock, so that every run takes the same.
  double value_cost() const { return 0.2 + 0.012 * nonzeros; }
};

}  // namespace dmx::svm
