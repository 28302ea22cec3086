// How much of a column is the rounding of its values. Single precision is told by the values, not
// by the table's type, so it makes no difference whether they were widened on the way.
#pragma once

#include <utility>
#include <vector>

#include "exact/weighted_rows.hpp"

namespace dmx {

/// What some values of a column show of their rounding.
struct ColumnValues {
  double lowest = infinity;
  double highest = -infinity;
  bool exceeds_float = false;  ///< Whether one does not fit single precision.
  bool fills_float = false;    ///< Whether one that is no count needs all its digits.

  void add(double value);
  void merge(const ColumnValues& other);
  double precision() const;
};

class ColumnRounding {
 public:
  /// The rows must outlive it.
  explicit ColumnRounding(const WeightedRows& rows);
  /// For rows that are gone, from what `values` gave.
  explicit ColumnRounding(std::vector<ColumnValues> values) : known_(std::move(values)) {}

  /// Enough of column j to judge it by, also together with later rows.
  ColumnValues values(Index j, double mean, double standard_deviation) const;

  /// Whether column j is constant up to rounding, as between 0.3 and 0.1 + 0.2.
  bool is_level(Index j, double mean, double standard_deviation) const;

  /// The fraction of column j's standard deviation that rounding may have put between it and the
  /// other columns.
  double blur(Index j, double mean, double standard_deviation) const;

 private:
  const WeightedRows* rows_ = nullptr;
  std::vector<ColumnValues> known_;  // With rows, of a sample of them.
};

}  // namespace dmx
