// The sufficient statistics of ridge regression on Nystroem features. Those of two sets of rows
// add.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernel_solvers/landmarks.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

/// Targets that are made as they are needed. Any thread may read them.
struct Targets {
  std::vector<double> shift;  ///< Taken from each, so that large ones keep their digits.
  /// Writes the shifted targets of a row of the subset.
  std::function<void(Index, double*)> read;

  /// `y` has a row for each row of the table. It and the subset must outlive the result.
  static Targets of(ConstView<double> y, const WeightedSubset& subset, std::vector<double> shift);
  /// `levels[c]` in the column of a row's class c, and `rest` in the others. The first `skipped`
  /// classes have no column.
  static Targets of(const Classes& classes, std::vector<double> levels, double rest = 0,
                    Index skipped = 0);

  Index count() const { return std::ssize(shift); }
  /// A row for each of some rows.
  Matrix<double> rows(Range some) const;
};

/// Weighted sums, with f the features of a row less the landmarks' origin, and t its targets
/// followed by a 1.
struct FeatureSums {
  Symmetric<double> products;  ///< Of f f'.
  Matrix<double> cross;        ///< Of f t'.
  std::vector<double> totals;  ///< Of t.

  static FeatureSums of(const Landmarks& landmarks, const Table& X, const WeightedSubset& subset,
                        const Targets& targets, const Job& job);

  /// Makes them the sums for f + `by`.
  void shift(std::span<const double> by);
};

}  // namespace dmx
