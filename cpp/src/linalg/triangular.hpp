// Forward and back substitution with a unit upper triangle U, blocked by recursion. Only the
// entries above its diagonal are read, and the right-hand sides are the columns of a matrix with
// contiguous rows.
#pragma once

#include <span>

#include "base/job.hpp"
#include "linalg/symmetric.hpp"

namespace dmx {

/// X <- inverse(U') X, on the calling thread.
template <class T>
void solve_lower(ConstView<T> u, MatrixView<T> x);

/// X <- inverse(U') X, where X stands for the rows of U from `first`, the start of a band, on.
template <class T>
void solve_lower(const Symmetric<T>& u, MatrixView<T> x, const Job& job, Index first = 0);

/// X <- inverse(U) X.
template <class T>
void solve_upper(const Symmetric<T>& u, MatrixView<T> x, const Job& job);

/// The inverse of R', where R is `lengths` times the unit triangle U.
Matrix<double> inverse_root(const Symmetric<double>& u, std::span<const double> lengths,
                            const Job& job);

}  // namespace dmx
