// Substitution with a unit upper triangle U. Only the entries above its diagonal are read, and the
// right-hand sides are the columns of a matrix with contiguous rows.
#pragma once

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

}  // namespace dmx
