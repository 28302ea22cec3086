// Weighted location and scale of a table's columns, dense or sparse.
#pragma once

#include <vector>

#include "base/job.hpp"
#include "base/weighted_subset.hpp"

namespace dmx {

/// Weighted over a subset. A constant column has a variance of exactly 0.
struct ColumnMoments {
  std::vector<double> mean;
  std::vector<double> absolute_deviation;  ///< The mean absolute deviation.
  std::vector<double> deviation;           ///< The population standard deviation.

  static ColumnMoments of(const Table& table, const WeightedSubset& subset, const Job& job);
};

/// The standard deviation of all entries of a subset's rows, taken together.
double pooled_deviation(const Table& table, const WeightedSubset& subset, const Job& job);

/// The mean of each column, with a weight for each row. That of a constant column is exact.
std::vector<double> weighted_means(ConstView<double> values, Weights weights);

/// A robust centre: the medians of a few evenly spaced rows. A
/// column that is often zero gets zero, so that products can still skip those entries.
std::vector<double> middle_point(const Table& table, RowList rows);

}  // namespace dmx
