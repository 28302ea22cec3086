#include "linalg/ldlt.hpp"

#include <cmath>
#include <limits>

#include "linalg/decompositions.hpp"
#include "linalg/triangular.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

// Turns `rows`, which lie right of a factored diagonal block, into their part of L', and leaves D
// times that part in `weighted`.
template <class T>
void eliminate(ConstView<T> factored, MatrixView<T> rows, MatrixView<T> weighted) {
  const simd::FlushSubnormals flush;
  solve_lower(factored, rows);
  copy(rows, weighted);
  for (Index i = 0; i < rows.rows; ++i) scale(rows.row(i), 1 / factored(i, i), rows.cols);
}

double cube(Index size) {
  return std::pow(static_cast<double>(size), 3);
}

}  // namespace

template <class T>
std::optional<Ldlt<T>> Ldlt<T>::factor(Symmetric<T> matrix, const Job& job) {
  const Index n = matrix.size();
  Stage stage(job, "factoring", cube(n));
  // A pivot is its original diagonal entry less a sum, so rounding makes it meaningless below a few
  // ulp of that entry.
  std::vector<T> floors(n);
  for (Index i = 0; i < n; ++i) {
    floors[i] = 8 * std::numeric_limits<T>::epsilon() * std::abs(matrix(i, i));
  }
  Matrix<T> weighted(std::min(n, matrix.band_rows), std::max<Index>(n - matrix.band_rows, 0));

  for (Index band = 0; band < matrix.bands().count(); ++band) {
    const Range rows = matrix.bands()[band];
    const MatrixView<T> diagonal = matrix.block(rows, rows);
    if (!factor_ldlt(diagonal, &floors[rows.first])) return std::nullopt;

    const Range rest = matrix.from(rows.end());
    const MatrixView<T> right = matrix.block(rows, rest);
    const MatrixView<T> left = weighted.view().block(0, 0, rows.count, rest.count);
    parallel_for(job, Blocks{rest.count, block_cols}, Work(rest.count, rows.count, rows.count),
                 [&](Range cols) {
                   eliminate<T>(diagonal, right.middle_cols(cols.first, cols.count),
                                left.middle_cols(cols.first, cols.count));
                 });
    matrix.update(left, right, Update::subtract, job);
    stage.reach(cube(n) - cube(rest.count));
  }
  return Ldlt(std::move(matrix));
}

template <class T>
void Ldlt<T>::solve(MatrixView<T> x, const Job& job) const {
  solve_lower(factors_, x, job);
  for (Index i = 0; i < x.rows; ++i) scale(x.row(i), 1 / factors_(i, i), x.cols);
  solve_upper(factors_, x, job);
}

// Entry i is the sum over j of inverse(L)(j, i)^2 / D(j), so strips of inverse(L) are independent.
template <class T>
std::vector<double> Ldlt<T>::inverse_diagonal(const Job& job) const {
  const Index n = factors_.size();
  Stage stage(job, "leave-one-out", cube(n));
  std::vector<double> diagonal(n);
  // The strips in flight take a tenth of a full matrix at most, or two bands.
  constexpr Index memory_divisor = 10;
  const Index at_once = std::max<Index>(factors_.bands().count() / memory_divisor, 2);
  const int members = team_size(job, std::min(at_once, factors_.bands().count()), Work(n, n, n));
  run_team(job, members, factors_.bands().count(), [&](Index band, int) {
    const Range cols = factors_.bands()[band];
    Matrix<T> strip(n - cols.first, cols.count, T{});
    for (Index j = 0; j < cols.count; ++j) strip(j, j) = 1;
    solve_lower(factors_, strip.view(), job.split(members), cols.first);
    for (Index i = 0; i < strip.rows(); ++i) {
      const double weight = 1.0 / factors_(cols.first + i, cols.first + i);
      for (Index j = 0; j < cols.count; ++j) {
        diagonal[cols.first + j] += weight * strip(i, j) * strip(i, j);
      }
    }
    stage.advance(cube(n - cols.first) - cube(n - cols.end()));
  });
  return diagonal;
}

template class Ldlt<float>;
template class Ldlt<double>;

}  // namespace dmx
