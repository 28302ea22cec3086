// P A P' = L D L' for any symmetric matrix, singular or indefinite.
#pragma once

#include <vector>

#include "base/job.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

/// D has blocks of one or two rows, chosen as by Bunch and Kaufman's rook pivoting but starting
/// from the largest diagonal entry. On a semi-definite matrix that is pivoted Cholesky, and reveals
/// the rank.
class PivotedLdlt {
 public:
  /// Rows whose remaining entries are all within `tolerance` of zero count as dependent.
  PivotedLdlt(Symmetric<double> matrix, double tolerance, const Job& job);

  Index rank() const { return rank_; }

  /// The least-squares solution of A X = B that has the least norm.
  Matrix<double> solve(ConstView<double> b, const Job& job) const;

 private:
  class Elimination;

  void divide_by_pivots(MatrixView<double> x) const;

  Symmetric<double> factors_;      // The diagonal of D, and L' above it.
  std::vector<double> couplings_;  // D(k, k + 1).
  std::vector<Index> order_;       // The row of A at each position.
  Index rank_;
};

}  // namespace dmx
