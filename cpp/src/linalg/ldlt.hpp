// Blocked LDLT, the Cholesky factorisation without square roots (Golub and Van Loan, 2013), with
// the diagonal blocks factored by Eigen. It solves A X = B for a positive definite A through
// A = L D L', threaded and in place.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "base/job.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

template <class T>
class Ldlt {
 public:
  /// Gives nothing if a pivot is negative or lost in rounding.
  static std::optional<Ldlt> factor(Symmetric<T> matrix, const Job& job);

  /// X <- inverse(A) X.
  void solve(MatrixView<T> x, const Job& job) const;

  /// The diagonal of inverse(A), for the work of a second factorisation.
  std::vector<double> inverse_diagonal(const Job& job) const;

  /// D on the diagonal and L' above it.
  const Symmetric<T>& factors() const { return factors_; }

 private:
  explicit Ldlt(Symmetric<T> factors) : factors_(std::move(factors)) {}

  Symmetric<T> factors_;
};

}  // namespace dmx
