#include "linalg/triangular.hpp"

#include "linalg/decompositions.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

// Two tiles of the product, in rows. Up to this size, substitution goes row by row.
constexpr Index smallest_split = 12;
// Rows that one task updates.
constexpr Index task_rows = 16 * block_cols;

// Halves in whole tiles of the product.
Index upper_half(Index size) {
  return round_up(size / 2, smallest_split / 2);
}

template <class T>
void solve_upper(ConstView<T> u, MatrixView<T> x) {
  if (x.cols == 1) return substitute(u, x, false);
  const Index n = u.rows;
  if (n <= smallest_split) {
    for (Index i = n - 2; i >= 0; --i) {
      for (Index k = i + 1; k < n; ++k) add_scaled(x.row(i), -u(i, k), x.row(k), x.cols);
    }
    return;
  }
  const Index top = upper_half(n);
  const Index rest = n - top;
  solve_upper(u.block(top, top, rest, rest), x.middle_rows(top, rest));
  multiply<T>(u.block(0, top, top, rest), x.middle_rows(top, rest), x.middle_rows(0, top),
              Update::subtract);
  solve_upper(u.block(0, 0, top, top), x.middle_rows(0, top));
}

}  // namespace

template <class T>
void solve_lower(ConstView<T> u, MatrixView<T> x) {
  if (x.cols == 1) return substitute(u, x, true);
  const Index n = u.rows;
  if (n <= smallest_split) {
    for (Index i = 1; i < n; ++i) {
      for (Index k = 0; k < i; ++k) add_scaled(x.row(i), -u(k, i), x.row(k), x.cols);
    }
    return;
  }
  const Index top = upper_half(n);
  const Index rest = n - top;
  solve_lower(u.block(0, 0, top, top), x.middle_rows(0, top));
  multiply<T>(u.block(0, top, top, rest).transposed(), x.middle_rows(0, top),
              x.middle_rows(top, rest), Update::subtract);
  solve_lower(u.block(top, top, rest, rest), x.middle_rows(top, rest));
}

template <class T>
void solve_lower(const Symmetric<T>& u, MatrixView<T> x, const Job& job, Index first) {
  for (Index band = first / u.band_rows; band < u.bands().count(); ++band) {
    const Range rows = u.bands()[band];
    const MatrixView<T> solved = x.middle_rows(rows.first - first, rows.count);
    solve_lower(u.block(rows, rows), solved);
    const Index remaining = u.size() - rows.end();
    parallel_for(job, Blocks{remaining, task_rows}, Work(remaining, rows.count, x.cols + 4),
                 [&](Range part) {
                   const simd::FlushSubnormals flush;
                   const Range below{rows.end() + part.first, part.count};
                   multiply<T>(u.block(rows, below).transposed(), solved,
                               x.middle_rows(below.first - first, below.count), Update::subtract);
                 });
  }
}

template <class T>
void solve_upper(const Symmetric<T>& u, MatrixView<T> x, const Job& job) {
  for (Index band = u.bands().count() - 1; band >= 0; --band) {
    const Range rows = u.bands()[band];
    const Range rest = u.from(rows.end());
    const MatrixView<T> part = x.middle_rows(rows.first, rows.count);
    multiply<T>(u.block(rows, rest), x.middle_rows(rest.first, rest.count), part, Update::subtract,
                job);
    solve_upper(u.block(rows, rows), part);
  }
}

Matrix<double> inverse_root(const Symmetric<double>& u, std::span<const double> lengths,
                            const Job& job) {
  const Index n = u.size();
  Matrix<double> root(n, n, 0.0);
  const int members = team_size(job, u.bands().count(), Work(n, n, n));
  run_team(job, members, u.bands().count(), [&](Index band, int) {
    const Range cols = u.bands()[band];
    const MatrixView<double> strip =
        root.view().block(cols.first, cols.first, n - cols.first, cols.count);
    for (Index j = 0; j < cols.count; ++j) strip(j, j) = 1;
    solve_lower(u, strip, job.split(members), cols.first);
  });
  for (Index i = 0; i < n; ++i) scale(root.row(i), 1 / lengths[i], i + 1);
  return root;
}

template void solve_lower(ConstView<float>, MatrixView<float>);
template void solve_lower(const Symmetric<float>&, MatrixView<float>, const Job&, Index);
template void solve_upper(const Symmetric<float>&, MatrixView<float>, const Job&);
template void solve_lower(ConstView<double>, MatrixView<double>);
template void solve_lower(const Symmetric<double>&, MatrixView<double>, const Job&, Index);
template void solve_upper(const Symmetric<double>&, MatrixView<double>, const Job&);

}  // namespace dmx
