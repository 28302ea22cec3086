#include "linalg/principal_axes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/product.hpp"
#include "linalg/qr.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr Index oversampling = 4;
constexpr int max_iterations = 30;
// Up to this many rows, the whole decomposition is estimated to cost less than subspace iteration.
constexpr Index most_direct_rows = 48;
// Columns between two checkpoints.
constexpr Index checked_cols = 2048;

template <class Visit>
void for_each_block(ConstView<double> a, const Job& job, Visit visit) {
  const Blocks blocks{a.cols, checked_cols};
  for (Index block = 0; block < blocks.count(); ++block) {
    job.checkpoint();
    visit(a.middle_cols(blocks[block].first, blocks[block].count));
  }
}

// With A' = Q R, A has the singular values and left singular vectors of R'.
PrincipalAxes by_svd(ConstView<double> a, Index count, const Job& job) {
  Matrix<double> triangle(a.rows, a.rows, 0.0);
  for_each_block(a, job,
                 [&](ConstView<double> part) { absorb_rows(triangle, part.transposed(), job); });
  const Svd svd = left_svd(triangle.view().transposed());
  PrincipalAxes found{Matrix<double>(svd.vectors.view().middle_cols(0, count).transposed()), {}};
  for (Index k = 0; k < count; ++k) found.squares.push_back(svd.values[k] * svd.values[k]);
  return found;
}

PrincipalAxes by_covariance(ConstView<double> a, Index count, const Job& job) {
  Matrix<double> squares(a.rows, a.rows, 0);
  for_each_block(a, job, [&](ConstView<double> part) {
    for (Index i = 0; i < a.rows; ++i) {
      for (Index j = 0; j <= i; ++j) squares(i, j) += dot(part.row(i), part.row(j), part.cols);
    }
  });
  const Eigensystem system = symmetric_eigensystem(squares);
  PrincipalAxes found{Matrix<double>(count, a.rows), std::vector<double>(count)};
  for (Index k = 0; k < count; ++k) {
    found.squares[k] = std::max(system.values[a.rows - 1 - k], 0.0);
    for (Index j = 0; j < a.rows; ++j) found.axes(k, j) = system.vectors(j, a.rows - 1 - k);
  }
  return found;
}

PrincipalAxes solve_directly(ConstView<double> a, Index count, PcaSolver solver, const Job& job) {
  return solver == PcaSolver::svd ? by_svd(a, count, job) : by_covariance(a, count, job);
}

// Rows that those before them span are drawn anew.
void complete_basis(Matrix<double>& rows, Random& random) {
  for (Index i = 0; i < rows.rows(); ++i) {
    while (!orthonormalise_row(rows, i)) {
      std::generate_n(rows.row(i), rows.cols(), [&] { return random.uniform() - 0.5; });
    }
  }
}

// Subspace iteration: Q <- Q A A', with a Rayleigh-Ritz step in Q's span each time.
PrincipalAxes iterate(ConstView<double> a, Index count, double tolerance, PcaSolver solver,
                      const Job& job) {
  const Index width = count + oversampling;
  Random random(0);
  Matrix<double> basis(width, a.rows, 0);
  double previous_sum = 0;
  for (int iteration = 0;; ++iteration) {
    complete_basis(basis, random);
    const Matrix<double> image = product(basis, a, job);
    PrincipalAxes within = solve_directly(image, width, solver, job);
    const double sum = std::accumulate(within.squares.begin(), within.squares.begin() + count, 0.0);
    const bool converged =
        iteration > 0 && sum - previous_sum <= tolerance * within.squares[count] + 1e-14 * sum;
    if (converged || iteration == max_iterations) {
      within.squares.resize(count);
      return {product(within.axes.view().middle_rows(0, count), basis, job), within.squares};
    }
    previous_sum = sum;
    const Matrix<double> rotated = product(within.axes, image, job);
    basis = Matrix<double>(product(a, rotated.view().transposed(), job).view().transposed());
  }
}

}  // namespace

PrincipalAxes principal_axes(ConstView<double> a, Index count, double tolerance, PcaSolver solver,
                             const Job& job) {
  if (count == 0) return {Matrix<double>(0, a.rows), {}};
  if (a.rows <= std::max<Index>(most_direct_rows, 2 * (count + oversampling)))
    return solve_directly(a, count, solver, job);
  PrincipalAxes found = iterate(a, count, tolerance, solver, job);
  for (Index k = 0; k < count; ++k) {
    const auto [least, most] = std::ranges::minmax(std::span(found.axes.row(k), a.rows));
    if (most < -least) scale(found.axes.row(k), -1.0, a.rows);
  }
  return found;
}

bool orthonormalise_row(MatrixView<double> rows, Index i) {
  double* row = rows.row(i);
  const auto [least, most] = std::ranges::minmax(std::span(row, rows.cols));
  const double largest = std::max(-least, most);
  if (largest > 1e-300) {
    scale(row, 1 / largest, rows.cols);
    // The second pass removes what rounding left of the first.
    for (int pass = 0; pass < 2; ++pass) {
      for (Index k = 0; k < i; ++k) {
        add_scaled(row, -dot(row, rows.row(k), rows.cols), rows.row(k), rows.cols);
      }
    }
    if (const double length = std::sqrt(dot(row, row, rows.cols)); length > 1e-10) {
      scale(row, 1 / length, rows.cols);
      return true;
    }
  }
  std::fill_n(row, rows.cols, 0.0);
  return false;
}

}  // namespace dmx
