// LDLT with rook pivoting, after Bunch and Kaufman (1977) and Ashcraft, Grimes and Lewis (1998). It
// solves A X = B for any symmetric A, singular or indefinite, through P A P' = L D L'.
#pragma once

#include <vector>

#include "base/job.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

/// D has blocks of one or two rows. The search for a pivot starts from the largest diagonal entry,
/// so on a semi-definite matrix this is pivoted Cholesky, and reveals the rank.
class PivotedLdlt {
 public:
  /// Rows whose remaining entries are all within `tolerance` of zero count as dependent.
  PivotedLdlt(Symmetric<double> matrix, double tolerance, const Job& job);

  Index rank() const { return rank_; }

  /// The minimum-norm least-squares solution of A X = B.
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
