#include "linalg/principal_axes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "linalg/eigenproblem.hpp"
#include "linalg/product.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr Index spare_axes = 4;
constexpr int most_iterations = 30;

// From the eigenvectors of A A'.
PrincipalAxes solve_directly(ConstView<double> a, Index count, const Job& job) {
  Matrix<double> squares(a.rows, a.rows, 0);
  const Blocks blocks{a.cols, 2048};
  for (Index block = 0; block < blocks.count(); ++block) {
    job.checkpoint();
    const ConstView<double> part = a.middle_cols(blocks[block].first, blocks[block].count);
    for (Index i = 0; i < a.rows; ++i) {
      for (Index j = 0; j <= i; ++j) squares(i, j) += dot(part.row(i), part.row(j), part.cols);
    }
  }
  const Eigensystem system = symmetric_eigensystem(squares);
  PrincipalAxes found{Matrix<double>(count, a.rows), std::vector<double>(count)};
  for (Index k = 0; k < count; ++k) {
    found.squares[k] = std::max(system.values[a.rows - 1 - k], 0.0);
    for (Index j = 0; j < a.rows; ++j) found.axes(k, j) = system.vectors(j, a.rows - 1 - k);
  }
  return found;
}

// Rows that those before them span are drawn anew.
void complete_basis(Matrix<double>& rows, Random& random) {
  for (Index i = 0; i < rows.rows(); ++i) {
    while (!orthonormalise_row(rows, i)) {
      std::generate_n(rows.row(i), rows.cols(), [&] { return random.uniform() - 0.5; });
    }
  }
}

// Subspace iteration: Q <- Q A A', with the best axes within Q's span taken at each step.
PrincipalAxes iterate(ConstView<double> a, Index count, double tolerance, const Job& job) {
  const Index width = count + spare_axes;
  Random random(0);
  Matrix<double> basis(width, a.rows, 0);
  double held = 0;
  for (int iteration = 0;; ++iteration) {
    complete_basis(basis, random);
    const Matrix<double> image = product(basis, a, job);
    PrincipalAxes within = solve_directly(image, width, job);
    const double sum = std::accumulate(within.squares.begin(), within.squares.begin() + count, 0.0);
    const bool settled =
        iteration > 0 && sum - held <= tolerance * within.squares[count] + 1e-14 * sum;
    if (settled || iteration == most_iterations) {
      within.squares.resize(count);
      return {product(within.axes.view().middle_rows(0, count), basis, job), within.squares};
    }
    held = sum;
    const Matrix<double> turned = product(within.axes, image, job);
    basis = Matrix<double>(product(a, turned.view().transposed(), job).view().transposed());
  }
}

}  // namespace

PrincipalAxes principal_axes(ConstView<double> a, Index count, double tolerance, const Job& job) {
  if (count == 0) return {Matrix<double>(0, a.rows), {}};
  if (a.rows <= std::max<Index>(48, 2 * (count + spare_axes))) return solve_directly(a, count, job);
  PrincipalAxes found = iterate(a, count, tolerance, job);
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
