// The sufficient statistics of the linear fits: weight, means and R factor. They merge, and their
// size does not depend on the number of rows.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "dmx/record.hpp"
#include "exact/rounding.hpp"

namespace dmx {

/// Its columns are those of a table and then of its targets, each in units of 1 / `scale(j)`.
struct Condensed {
  Index rows = 0;
  int weight_exponent = 0;  ///< As in `WeightedRows`.
  Scatter columns;          ///< Without products.
  /// If wanted, the R factor of the centred rows: upper triangular, with R' R the scatter matrix.
  /// Unlike that matrix, it keeps the digits of columns that are nearly collinear.
  Matrix<double> triangle;
  std::vector<ColumnValues> values;  ///< For the table's columns alone.

  /// Targets need the R factor. Refuses values of the table that are not finite.
  static Condensed of(const WeightedRows& rows, ConstView<double> targets, bool with_triangle,
                      const Job& job);

  Index features() const { return std::ssize(values); }
  double weight() const { return std::ldexp(columns.weight, weight_exponent); }
  double mean(Index j) const { return columns.means[j].high / columns.scale(j); }
  double deviation(Index j) const;

  /// Moves to units that also suit `other`.
  void widen(const Condensed& other);
  void merge(Condensed other, const Job& job);

 private:
  void convert(std::span<const double> factors, double root_of_weight);
};

/// By class, or all under 0.
using CondensedGroups = std::map<int, Condensed>;

void store(const CondensedGroups& groups, Record& record);
/// None if the record has none.
CondensedGroups condensed_in(const Record& record);

}  // namespace dmx
