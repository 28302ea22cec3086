// The dual system where X X' is too ill-conditioned to form, as when one column holds times.
//
// With X' = Q R, the rows of R' lie as those of X do, and have no more columns than rows. Those
// columns fall in size, and the primal system can scale each one.
#pragma once

#include <span>

#include "exact/centred_rows.hpp"
#include "linalg/normal_factor.hpp"
#include "linalg/pivoted_qr.hpp"

namespace dmx::linear_model {

class GradedRows {
 public:
  /// X is the centred rows, whose columns have these lengths, with `last` as one more column.
  /// A row is dependent if the others come within `shortest` of it.
  GradedRows(const CentredRows& rows, std::span<const double> lengths, std::span<const double> last,
             double shortest, const Job& job);

  Index rank() const { return qr_.rank(); }
  /// R, with a column for each row of X.
  const Matrix<double>& triangle() const { return triangle_; }

  /// The coefficients for each column of y, without that of the last column.
  Matrix<double> solve(ConstView<double> y, double shift, const Job& job) const;
  /// The root of the inverse of X X' + shift I, for a positive shift.
  NormalFactor factor(double shift, const Job& job) const;

 private:
  PivotedQr qr_;
  Matrix<double> triangle_;
};

}  // namespace dmx::linear_model
