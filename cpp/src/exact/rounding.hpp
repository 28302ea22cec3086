// How much of a column is the rounding of its values. Single precision is told by the values, not
// by the table's type, so it makes no difference whether they were widened on the way.
#pragma once

#include <vector>

#include "exact/weighted_rows.hpp"

namespace dmx {

class ColumnRounding {
 public:
  /// The rows must outlive it.
  explicit ColumnRounding(const WeightedRows& rows);

  /// Whether rounding is all that varies in column j, as between 0.3 and 0.1 + 0.2.
  bool is_level(Index j, double mean, double deviation) const;

  /// The share of column j's deviation that rounding may have put between it and the other columns.
  double blur(Index j, double mean, double deviation) const;

 private:
  const WeightedRows& rows_;
  std::vector<double> precisions_;
};

}  // namespace dmx
