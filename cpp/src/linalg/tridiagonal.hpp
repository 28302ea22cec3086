// Blocked Householder tridiagonalisation (Dongarra, Sorensen and Hammarling, 1989), with Q in the
// compact WY form (Schreiber and Van Loan, 1989). A = Q T Q' solves (A + mu I) X = B for many
// shifts mu, such as a grid of regularisation strengths, at little more than the cost of one.
#pragma once

#include <span>
#include <vector>

#include "base/job.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

/// It works in place. Q stays a product of reflections.
class Tridiagonal {
 public:
  Tridiagonal(Symmetric<double> matrix, const Job& job);

  Index size() const { return reflectors_.size(); }
  const std::vector<double>& diagonal() const { return diagonal_; }
  /// T(k, k + 1), and a last 0.
  const std::vector<double>& off_diagonal() const { return off_diagonal_; }

  /// X <- Q X. If X is zero below row `filled`, the reflections that act only there are skipped.
  void apply_q(MatrixView<double> x, Index filled, const Job& job) const;
  /// X <- Q' X.
  void apply_q_transposed(MatrixView<double> x, const Job& job) const;

 private:
  void reduce_group(Range rows, const Job& job);
  void reflect(Index group, MatrixView<double> x, bool transposed) const;

  // Row k holds the vector v of reflection k, I - v v', right of the diagonal.
  Symmetric<double> reflectors_;
  // The product of a group of reflections, with their vectors as the rows of V, is I - V' F V.
  std::vector<Matrix<double>> group_factors_;
  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_;
};

/// The systems (A + mu I) X = B for a list of shifts mu.
class ShiftedSystems {
 public:
  ShiftedSystems(const Tridiagonal& reduced, std::span<const double> shifts);

  /// Whether A + mu I is positive definite beyond rounding. If not, its results mean nothing.
  bool is_definite(Index shift) const { return definite_[shift]; }

  /// Q' X for one shift, from Q' B.
  Matrix<double> solve(Index shift, Matrix<double> rotated_b) const;

  /// Adds b' inverse(A + mu I) b to `sums`, for each column Q' b.
  void add_quadratic_forms(Index shift, ConstView<double> rotated_b, double* sums) const;

  /// Row s holds the diagonal of the inverse for shift s.
  Matrix<double> inverse_diagonals(const Job& job) const;

 private:
  const Tridiagonal& reduced_;
  // T + mu I = L D L', one row a shift: L(k, k - 1) and 1 / D(k).
  Matrix<double> multipliers_;
  Matrix<double> inverse_pivots_;
  std::vector<bool> definite_;
};

}  // namespace dmx
