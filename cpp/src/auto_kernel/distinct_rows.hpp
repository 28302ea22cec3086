// The encoded rows of a fit, sorted and with equal ones merged, so that the fit does not depend on
// their order and a weight of 2 is the row twice.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/job.hpp"
#include "base/rows.hpp"
#include "dmx/auto_kernel.hpp"

namespace dmx::auto_kernel {

/// What an output of the input transform is. A number gives a `smooth` and then a `robust` one.
enum class Role : std::uint8_t { plain, code, smooth, robust };

struct Encoding {
  Fit<InputTransform, TableEncoderSummary> encoder;
  std::vector<Role> roles;

  static Encoding of(const RawTable& X, const AutoKernelOptions& options, const Job& job);
};

struct DistinctRows {
  Matrix<double> values;
  std::vector<double> targets;  ///< Or the positions of classes.
  std::vector<int> groups;      ///< Or none.
  /// They add up to the counts.
  std::vector<double> weights;
  /// Rows that are equal by chance are independent, and count. Copies of one row are left out
  /// together, so they count as one.
  std::vector<double> counts;

  /// `position_of` gets the place of each row of `encoded`, or -1 for one of no weight.
  static DistinctRows of(const Matrix<double>& encoded, std::span<const Role> roles,
                         std::span<const double> targets, const AutoKernelOptions& options,
                         std::vector<Index>& position_of, const Job& job);

  Index size() const { return values.rows(); }
  DistinctRows part(RowList positions) const;
  bool same_point(Index a, Index b) const;
};

}  // namespace dmx::auto_kernel
