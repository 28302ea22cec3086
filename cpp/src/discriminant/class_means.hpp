// The means of the classes of a table, about a centre among them.
#pragma once

#include <span>
#include <vector>

#include "base/weighted_subset.hpp"
#include "dmx/discriminant.hpp"
#include "exact/centred_rows.hpp"
#include "exact/condensed.hpp"

namespace dmx {

/// Its members view each other, so it stays where it is made.
struct ClassMeans {
  Matrix<double> triangles;  ///< Of condensed classes. They then stand in for the rows.
  WeightedRows rows;
  Classes classes;
  GroupMoments moments;
  ColumnRounding rounding;
  std::vector<double> centre;  ///< These two are in the moments' units.
  Matrix<double> offsets;      ///< A row for each class: its mean less the centre.

  ClassMeans(const Table& X, Labels y, Weights weights, const Job& job);
  explicit ClassMeans(CondensedGroups groups);
  ClassMeans(const ClassMeans&) = delete;
  ClassMeans& operator=(const ClassMeans&) = delete;
  ~ClassMeans() = default;

  Index count() const { return classes.size(); }
  Index cols() const { return rows.cols(); }
  double total_weight() const;
  /// The standard deviation of a column over all classes, in the moments' units. It is 0 if only
  /// rounding varies.
  double standard_deviation(Index j) const;

  /// Takes each column about the centre times a factor from here on: in `offsets`, the moments'
  /// squares and their centred rows.
  void rescale(std::span<const double> factors);

  /// From rows of coefficients for the rescaled columns to those for the user's.
  Matrix<double> in_users_units(Matrix<double> coefficients) const;

  /// Of a classifier whose scores are `coefficients` times the rescaled columns, plus `biases`.
  Record record(Matrix<double> coefficients, std::vector<double> biases) const;

 private:
  void find_centre();
};

/// The fits that go on from the means. They ignore the options' weights.
LinearClassifier mean_classifier_of(ClassMeans& means, const MeanClassifierOptions& options,
                                    const Job& job);
void check_shrinkage(const FisherOptions& options);
Fit<LinearClassifier, LinearFisherSummary> fisher_of(ClassMeans& means,
                                                     const FisherOptions& options, const Job& job);

}  // namespace dmx
