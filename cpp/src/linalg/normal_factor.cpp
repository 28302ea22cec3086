#include "linalg/normal_factor.hpp"

#include <algorithm>
#include <cmath>

#include "base/rows.hpp"
#include "linalg/ldlt.hpp"
#include "linalg/pivoted_qr.hpp"
#include "linalg/triangular.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

void measure_condition(NormalFactor& factor) {
  factor.inverse_diagonal = column_squares(factor.root);
  const std::vector<double> diagonal = column_squares(factor.triangle);
  for (const Index j : factor.kept) {
    const double inflation = diagonal[j] * factor.inverse_diagonal[j];
    factor.condition = std::isnan(inflation) ? INFINITY : std::max(factor.condition, inflation);
  }
}

}  // namespace

NormalFactor NormalFactor::by_triangle(const Matrix<double>& rows, std::span<const Index> order,
                                       std::span<const double> noise, const Job& job) {
  const Index n = rows.cols();
  const Index rank = rows.rows();
  Symmetric<double> unit(rank);
  std::vector<double> lengths(rank);
  for (Index i = 0; i < rank; ++i) {
    lengths[i] = rows(i, i);
    for (Index j = i; j < rank; ++j) unit(i, j) = rows(i, j) / lengths[i];
  }
  const Matrix<double> root = inverse_root(unit, lengths, job);

  NormalFactor factor;
  factor.by_qr = true;
  factor.kept.assign(order.begin(), order.begin() + rank);
  factor.dependent.assign(order.begin() + rank, order.end());
  factor.triangle = Matrix<double>(rank, n);
  factor.root = Matrix<double>(rank, n, 0.0);
  for (Index i = 0; i < rank; ++i) {
    for (Index j = 0; j < n; ++j) factor.triangle(i, order[j]) = rows(i, j) * noise[order[j]];
    for (Index j = 0; j <= i; ++j) factor.root(i, order[j]) = root(i, j) / noise[order[j]];
  }
  factor.relations = Matrix<double>(rank, n - rank);
  for (Index i = 0; i < rank && rank < n; ++i) {
    for (Index k = 0; k < n - rank; ++k) factor.relations(i, k) = rows(i, rank + k) / lengths[i];
  }
  if (rank > 0 && rank < n) solve_upper(unit, factor.relations.view(), job);
  // A coefficient is dropped if the others can stand in for it to within the noise, and it adds
  // little.
  const std::vector<double> squares = column_squares(rows);
  const std::vector<double> variances = column_squares(root);
  for (Index i = 0; i < rank; ++i) {
    for (Index k = 0; k < n - rank; ++k) {
      double& coefficient = factor.relations(i, k);
      const bool is_noise = coefficient * coefficient <= std::min(variances[i], 1e6 / squares[i]);
      coefficient = is_noise ? 0 : coefficient * noise[order[rank + k]] / noise[order[i]];
    }
  }
  measure_condition(factor);
  return factor;
}

// In units of their noise, the columns that are known best come first, and 1 is the threshold.
NormalFactor NormalFactor::by_pivots(const Matrix<double>& triangle, std::span<const double> noise,
                                     const Job& job) {
  Matrix<double> columns(triangle.view().transposed());
  for (Index j = 0; j < columns.rows(); ++j) {
    for (Index i = 0; i <= j; ++i) columns(j, i) /= noise[j];
  }
  const PivotedQr qr(std::move(columns), 1, {}, job);
  return by_triangle(qr.rows(), qr.order(), noise, job);
}

double NormalFactor::rounding(Index rows, Index cols) {
  return 0x1p-48 * std::sqrt(static_cast<double>(16 + cols) + static_cast<double>(rows) / 4096);
}

std::optional<NormalFactor> NormalFactor::by_ldlt(Symmetric<double> gram, double limit,
                                                  const Job& job) {
  const Index n = gram.size();
  const auto ldlt = Ldlt<double>::factor(std::move(gram), job);
  if (!ldlt) return std::nullopt;
  const Symmetric<double>& u = ldlt->factors();
  NormalFactor factor;
  factor.kept = sequence(n);
  factor.triangle = Matrix<double>(n, n, 0.0);
  std::vector<double> lengths(n);
  for (Index i = 0; i < n; ++i) {
    factor.triangle(i, i) = lengths[i] = std::sqrt(u(i, i));
    for (Index j = i + 1; j < n; ++j) factor.triangle(i, j) = lengths[i] * u(i, j);
  }
  factor.root = inverse_root(u, lengths, job);
  measure_condition(factor);
  return factor.condition <= limit ? std::optional(std::move(factor)) : std::nullopt;
}

// Column j lies 1 / sqrt(inverse_diagonal[j]) from the others.
bool NormalFactor::is_clear_of(std::span<const double> noise) const {
  return std::ranges::all_of(
      kept, [&](Index j) { return noise[j] * noise[j] * inverse_diagonal[j] < 0.25; });
}

std::vector<Index> NormalFactor::involved() const {
  std::vector<Index> columns = dependent;
  for (Index i = 0; i < relations.rows(); ++i) {
    const std::span coefficients(relations.row(i), relations.cols());
    if (std::ranges::any_of(coefficients, [](double coefficient) { return coefficient != 0; }))
      columns.push_back(kept[i]);
  }
  std::ranges::sort(columns);
  return columns;
}

}  // namespace dmx
