// The training data, as all SVMs of one fit share it.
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
  bool has_primal = false;  ///< Whether the kernel is linear, and the primal w fits in memory.
  /// So few rows take next to no time, and are solved far beyond `tol`. Every form of a small table
  /// then gives one model to many digits.
  bool is_small = false;

  static Data of(const Table& X, const WeightedSubset& subset, const DataOptions& options,
                 const Job& job);

  /// Whether so many primal weight vectors are small beside the table. Those of a wide sparse table
  /// may not be.
  bool has_room_for_primal(Index count) const;

  /// The cost of one kernel value in single precision. All costs in this folder are estimates in
  /// nanoseconds. The solver chooses its methods by them, and never by the clock, so that every run
  /// makes the same choices.
  double value_cost() const {
    constexpr double per_value = 0.2;
    constexpr double per_nonzero = 0.012;
    return per_value + per_nonzero * nonzeros;
  }
};

}  // namespace dmx::svm
