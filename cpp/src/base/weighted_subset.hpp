// The rows that take part in a fit, with their weights and classes.
#pragma once

#include <cstdint>
#include <vector>

#include "base/rows.hpp"
#include "dmx/types.hpp"

namespace dmx {

struct WeightedSubset {
  std::vector<Index> rows;      ///< Positions in the table, rising.
  std::vector<double> weights;  ///< One for each of `rows`, all positive.

  /// The rows of positive weight, after checking the weights.
  static WeightedSubset of(Index table_rows, Weights weights);

  Index size() const { return std::ssize(rows); }
  double total_weight() const;

  /// The part at `positions` within this subset.
  WeightedSubset part(RowList positions) const {
    return {pick(rows, positions), pick(weights, positions)};
  }

  /// Spreads a row of `values` for each row of the subset over the whole table.
  Matrix<double> scatter(ConstView<double> values, Index table_rows, double filler) const;
};

/// The classes that occur in a subset.
struct Classes {
  std::vector<int> labels;      ///< Distinct and rising.
  std::vector<int> of_row;      ///< For each row of the subset, a position in `labels`.
  std::vector<double> weights;  ///< The total weight of each class.

  /// Requires one label for each row of the table, and two classes or more.
  static Classes of(Labels y, Index table_rows, const WeightedSubset& subset);

  Index size() const { return std::ssize(labels); }

  /// For each class, the positions of its rows within the subset.
  std::vector<std::vector<Index>> members() const;
};

/// Stratified sampling: at most `count` rising positions out of all that `groups` hold. Each group
/// gets its share, and at least two where there is room.
std::vector<Index> stratified_draw(const std::vector<std::vector<Index>>& groups, Index count,
                                   std::uint64_t seed);

}  // namespace dmx
