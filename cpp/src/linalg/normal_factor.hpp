// The normal equations of least squares, G X = B with G = A' A (Golub and Van Loan, 2013): by LDLT
// of G where its condition number allows, and by a rank-revealing pivoted QR of A where not.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "linalg/symmetric.hpp"

namespace dmx {

struct NormalFactor {
  /// Both have a row for each kept column. triangle' triangle is G. root' root is the inverse of
  /// G's kept part, with zeros for the rest.
  Matrix<double> triangle;
  Matrix<double> root;
  std::vector<double> inverse_diagonal;
  /// The largest variance inflation factor: about the condition number of the scaled G.
  double condition = 1;
  bool by_qr = false;

  /// The columns of A at `dependent` are those at `kept` times `relations`.
  std::vector<Index> kept;
  std::vector<Index> dependent;
  Matrix<double> relations;

  /// Condition numbers up to which LDLT serves. At the first, each step of iterative refinement
  /// still gains five digits. At the second, what cannot be refined keeps nine.
  static constexpr double loose_limit = 1e10;
  static constexpr double strict_limit = 1e7;

  /// Gives nothing if the condition number is above `limit`.
  static std::optional<NormalFactor> by_ldlt(Symmetric<double> gram, double limit, const Job& job);

  /// From the R of A's columns in this order, each in units of its noise.
  static NormalFactor by_triangle(const Matrix<double>& rows, std::span<const Index> order,
                                  std::span<const double> noise, const Job& job);

  /// From the R of A. Column j is dependent if the others come within `noise[j]` of it.
  static NormalFactor by_pivots(const Matrix<double>& triangle, std::span<const double> noise,
                                const Job& job);

  /// The relative error that factoring so many rows and columns leaves in a column.
  static double rounding(Index rows, Index cols);
  /// An estimate of the peak memory of factoring.
  static double bytes(Index cols) {
    constexpr double square_matrices = 7;
    return square_matrices * sizeof(double) * static_cast<double>(cols) * static_cast<double>(cols);
  }

  Matrix<double> solve(ConstView<double> b, const Job& job) const {
    return product(root.view().transposed(), product(root, b, job), job);
  }

  /// Whether each column lies well over its noise from the others.
  bool is_clear_of(std::span<const double> noise) const;

  /// The columns that take part in a linear dependence, rising.
  std::vector<Index> involved() const;
};

}  // namespace dmx
