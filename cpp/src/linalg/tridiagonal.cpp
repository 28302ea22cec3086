#include "linalg/tridiagonal.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/decompositions.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr Index group_size = 48;  // Reflections in a block. It divides a band.

// Turns x into the v for which (I - v v') x lies along the first axis, and gives its length there.
double make_reflection(double* x, Index count) {
  const double norm = std::sqrt(dot(x, x, count));
  if (norm < 1e-140) {  // Beside a matrix of size 1, and too small to square.
    std::fill_n(x, count, 0.0);
    return 0;
  }
  const double image = -std::copysign(norm, x[0]);
  x[0] -= image;
  scale(x, 1 / std::sqrt(norm * std::abs(x[0])), count);
  return image;
}

// The compact WY form: H(0) H(1) ... = I - V' F V, with F upper triangular.
Matrix<double> group_factor(ConstView<double> v) {
  Matrix<double> overlaps(v.rows, v.rows);
  multiply<double>(v, v.transposed(), overlaps);
  Matrix<double> factor(v.rows, v.rows, 0.0);
  for (Index k = 0; k < v.rows; ++k) {
    for (Index i = 0; i < k; ++i) factor(i, k) = -dot(factor.row(i), overlaps.row(k), k);
    factor(k, k) = 1;
  }
  return factor;
}

// One step of substitution with L, for many right-hand sides: adds the new row's weighted squares.
void add_column(double multiplier, double weight, const double* column, double* previous,
                double* sums, Index count) {
  simd::for_each_vector<double>(count, [=](auto get, auto put) {
    const auto next = get(column) - multiplier * get(previous);
    put(previous, next);
    put(sums, get(sums) + weight * next * next);
  });
}

}  // namespace

Tridiagonal::Tridiagonal(Symmetric<double> matrix, const Job& job)
    : reflectors_(std::move(matrix)), diagonal_(size()), off_diagonal_(size()) {
  const Index n = size();
  const double largest = reflectors_.largest_diagonal();
  const double unit = std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1.0;
  for (Index i = 0; i < n; ++i) scale(&reflectors_(i, i), 1 / unit, n - i);

  const Blocks groups{n, group_size};
  // Within one band, Eigen's unblocked reduction is ahead (bench/topics/linalg.py).
  const bool one_band = reflectors_.bands().count() == 1;
  if (one_band)
    tridiagonalise(reflectors_.block({0, n}, {0, n}), diagonal_.data(), off_diagonal_.data());
  for (Index group = 0; group < groups.count(); ++group) {
    const Range rows = groups[group];
    if (!one_band) reduce_group(rows, job);
    group_factors_.push_back(group_factor(reflectors_.block(rows, reflectors_.from(rows.first))));
  }
  scale(diagonal_.data(), unit, n);
  scale(off_diagonal_.data(), unit, n);
}

// Reflection k changes A by -(v w' + w v'). The changes of a group reach the trailing matrix
// together, as one product; until then each row and each A v is corrected for them.
void Tridiagonal::reduce_group(Range rows, const Job& job) {
  Symmetric<double>& a = reflectors_;
  const Index width = size() - rows.first;
  // The rows are v, w and v again, so that both [v; w] and [w; v] are blocks.
  Matrix<double> changes(3 * rows.count, width, 0.0);
  const MatrixView<double> vs = changes.view().middle_rows(0, rows.count);
  const MatrixView<double> ws = changes.view().middle_rows(rows.count, rows.count);

  for (Index k = 0; k < rows.count; ++k) {
    const simd::FlushSubnormals flush;
    const Index row = rows.first + k;
    double* entries = &a(row, row);
    for (Index i = 0; i < k; ++i) {
      add_scaled(entries, -vs(i, k), &ws(i, k), width - k);
      add_scaled(entries, -ws(i, k), &vs(i, k), width - k);
    }
    diagonal_[row] = entries[0];
    const Index count = width - k - 1;
    if (count == 0) break;

    double* v = &vs(k, k + 1);
    double* w = &ws(k, k + 1);
    std::copy_n(entries + 1, count, v);
    off_diagonal_[row] = make_reflection(v, count);
    a.multiply(v, w, count, job);
    for (Index i = 0; i < k; ++i) {
      add_scaled(w, -dot(&ws(i, k + 1), v, count), &vs(i, k + 1), count);
      add_scaled(w, -dot(&vs(i, k + 1), v, count), &ws(i, k + 1), count);
    }
    add_scaled(w, -dot(w, v, count) / 2, v, count);
  }

  copy(vs, changes.view().middle_rows(2 * rows.count, rows.count));
  const Index rest = width - rows.count;
  a.update(changes.view().block(0, rows.count, 2 * rows.count, rest),
           changes.view().block(rows.count, rows.count, 2 * rows.count, rest), Update::subtract,
           job);
  copy(vs, a.block(rows, a.from(rows.first)));
}

void Tridiagonal::reflect(Index group, MatrixView<double> x, bool transposed) const {
  const simd::FlushSubnormals flush;
  const Range rows = Blocks{size(), group_size}[group];
  const ConstView<double> v = reflectors_.block(rows, reflectors_.from(rows.first));
  const ConstView<double> factor = group_factors_[group];
  const MatrixView<double> part = x.middle_rows(rows.first, v.cols);
  Matrix<double> overlaps(rows.count, x.cols);
  Matrix<double> weights(rows.count, x.cols);
  multiply<double>(v, part, overlaps);
  multiply<double>(transposed ? factor.transposed() : factor, overlaps, weights);
  multiply<double>(v.transposed(), weights, part, Update::subtract);
}

void Tridiagonal::apply_q(MatrixView<double> x, Index filled, const Job& job) const {
  parallel_for(job, Blocks{x.cols, block_cols / 2}, Work(size(), filled, x.cols), [&](Range cols) {
    for (Index group = ceil_div(filled, group_size) - 1; group >= 0; --group) {
      job.checkpoint();
      reflect(group, x.middle_cols(cols.first, cols.count), false);
    }
  });
}

void Tridiagonal::apply_q_transposed(MatrixView<double> x, const Job& job) const {
  for (Index group = 0; group < std::ssize(group_factors_); ++group) {
    job.checkpoint();
    reflect(group, x, true);
  }
}

ShiftedSystems::ShiftedSystems(const Tridiagonal& reduced, std::span<const double> shifts)
    : reduced_(reduced),
      multipliers_(std::ssize(shifts), reduced.size(), 0.0),
      inverse_pivots_(std::ssize(shifts), reduced.size(), 0.0),
      definite_(shifts.size(), true) {
  const std::vector<double>& diagonal = reduced.diagonal();
  const double noise = 64 * std::numeric_limits<double>::epsilon() * std::ranges::max(diagonal);
  for (Index s = 0; s < std::ssize(shifts); ++s) {
    for (Index k = 0; k < reduced.size() && definite_[s]; ++k) {
      const double coupling = k > 0 ? reduced.off_diagonal()[k - 1] : 0;
      multipliers_(s, k) = k > 0 ? coupling * inverse_pivots_(s, k - 1) : 0;
      const double pivot = diagonal[k] + shifts[s] - multipliers_(s, k) * coupling;
      definite_[s] = pivot > std::max(noise, 0.0);
      inverse_pivots_(s, k) = definite_[s] ? 1 / pivot : 0;
    }
  }
}

Matrix<double> ShiftedSystems::solve(Index shift, Matrix<double> rotated_b) const {
  Matrix<double>& x = rotated_b;
  const Index n = x.rows();
  for (Index k = 1; k < n; ++k)
    add_scaled(x.row(k), -multipliers_(shift, k), x.row(k - 1), x.cols());
  for (Index k = n - 1; k >= 0; --k) {
    scale(x.row(k), inverse_pivots_(shift, k), x.cols());
    if (k + 1 < n) add_scaled(x.row(k), -multipliers_(shift, k + 1), x.row(k + 1), x.cols());
  }
  return rotated_b;
}

void ShiftedSystems::add_quadratic_forms(Index shift, ConstView<double> rotated_b,
                                         double* sums) const {
  std::vector<double> z(rotated_b.cols);
  for (Index k = 0; k < rotated_b.rows; ++k) {
    add_column(multipliers_(shift, k), inverse_pivots_(shift, k), rotated_b.row(k), z.data(), sums,
               rotated_b.cols);
  }
}

// The inverse is Z inverse(D) Z' with Z = Q inverse(L'). Column k of Z follows from column k of Q
// and column k - 1 of Z, so Q is made a strip at a time and never held whole.
Matrix<double> ShiftedSystems::inverse_diagonals(const Job& job) const {
  const Index n = reduced_.size();
  const Index shifts = multipliers_.rows();
  Matrix<double> diagonals(shifts, n, 0.0);
  Matrix<double> z(shifts, n, 0.0);
  const Blocks strips{n, block_cols};
  Matrix<double> strip(n, std::min(n, strips.size));
  Matrix<double> columns(strip.cols(), n);
  for (Index s = 0; s < strips.count(); ++s) {
    const Range cols = strips[s];
    std::fill_n(strip.data(), strip.size(), 0.0);
    for (Index j = 0; j < cols.count; ++j) strip(cols.first + j, j) = 1;
    reduced_.apply_q(strip.view().middle_cols(0, cols.count), cols.end(), job);
    copy(strip.view().transposed(), columns.view());

    parallel_for(job, shifts, Work(shifts, n, cols.count, 4), [&](Index shift) {
      const simd::FlushSubnormals flush;
      for (Index j = 0; j < cols.count; ++j) {
        add_column(multipliers_(shift, cols.first + j), inverse_pivots_(shift, cols.first + j),
                   columns.row(j), z.row(shift), diagonals.row(shift), n);
      }
    });
  }
  return diagonals;
}

}  // namespace dmx
