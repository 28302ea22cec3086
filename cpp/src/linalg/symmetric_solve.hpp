// Mixed-precision iterative refinement, after Langou et al. (2006). It solves a symmetric system to
// double precision by the quickest route that gets there: LDLT in single precision, then in double,
// then with pivoting.
#pragma once

#include <functional>

#include "base/job.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

struct SymmetricSolution {
  Matrix<double> x;
  double residual = 0;    ///< The largest |b - A x| / |b| of any column.
  bool singular = false;  ///< Then x is the minimum-norm least-squares solution.
};

/// Solves A X = B. A factorisation overwrites its matrix, so `build` makes A anew where a second
/// copy would otherwise be kept. The peak is `symmetric_solve_bytes`.
SymmetricSolution solve_symmetric(const std::function<Symmetric<double>()>& build,
                                  const Matrix<double>& b, const Job& job);

inline double symmetric_solve_bytes(Index size) {
  return 2 * Symmetric<double>::bytes(size);
}

}  // namespace dmx
