// Where the columns of a table lie, and how widely they spread.
#pragma once

#include <vector>

#include "base/job.hpp"
#include "base/weighted_subset.hpp"

namespace dmx {

/// Weighted over a subset. A constant column has exactly no spread.
struct ColumnMoments {
  std::vector<double> mean;
  std::vector<double> absolute_deviation;  ///< The mean distance from the mean.
  std::vector<double> deviation;           ///< The root of the mean squared distance.

  static ColumnMoments of(const Table& table, const WeightedSubset& subset, const Job& job);
};

/// The standard deviation of all entries of a subset's rows, taken together.
double pooled_deviation(const Table& table, const WeightedSubset& subset, const Job& job);

/// The mean of each column, with a weight for each row. That of a constant column is exact.
std::vector<double> weighted_means(ConstView<double> values, Weights weights);

/// A point amid the rows that outliers do not move: the medians of a few evenly spaced rows. A
/// column that is often zero gets zero, so that products can still skip those entries.
std::vector<double> middle_point(const Table& table, RowList rows);

}  // namespace dmx
