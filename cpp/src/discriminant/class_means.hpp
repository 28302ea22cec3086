// The means of the classes of a table, about a centre among them.
#pragma once

#include <span>
#include <vector>

#include "base/sample.hpp"
#include "dmx/planes.hpp"
#include "exact/centred_rows.hpp"
#include "exact/rounding.hpp"

namespace dmx {

/// Its members view each other, so it stays where it is made.
struct ClassMeans {
  WeightedRows rows;
  Classes classes;
  GroupMoments moments;
  ColumnRounding rounding;
  std::vector<double> centre;  ///< These two are in the moments' units.
  Matrix<double> offsets;      ///< A row for each class: its mean less the centre.

  ClassMeans(const Table& X, Labels y, Weights weights, const Job& job);
  ClassMeans(const ClassMeans&) = delete;
  ClassMeans& operator=(const ClassMeans&) = delete;
  ~ClassMeans() = default;

  Index count() const { return classes.size(); }
  Index cols() const { return rows.cols(); }
  double total_weight() const;
  /// The standard deviation of a column over all classes, in the moments' units. It is 0 if only
  /// rounding varies.
  double deviation(Index j) const;

  /// Takes each column about the centre times a factor from here on: in `offsets`, the moments'
  /// squares and their centred rows.
  void rescale(std::span<const double> factors);

  /// From rows of coefficients for the rescaled columns to those for the user's.
  Matrix<double> in_users_units(Matrix<double> planes) const;

  /// Of a classifier whose scores are `planes` times the rescaled columns, plus `levels`.
  Record record(Matrix<double> planes, std::vector<double> levels) const;
};

}  // namespace dmx
