#include "kernel_solvers/nystroem_system.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/checks.hpp"
#include "linalg/normal_factor.hpp"
#include "linalg/pivoted_ldlt.hpp"
#include "linalg/symmetric_solve.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

NormalFactor factor_of(const Symmetric<double>& matrix, double alpha, const Job& job) {
  auto factor =
      NormalFactor::by_ldlt(shifted(matrix, alpha), std::numeric_limits<double>::infinity(), job);
  if (!factor) refuse_indefinite_matrix();
  return std::move(*factor);
}

// The system always has a solution. If alpha is within its `noise`, it may have many, and the
// shortest is the smoothest.
SymmetricSolution solve_shifted(const Symmetric<double>& matrix, double alpha, double noise,
                                const Matrix<double>& side, const Job& job) {
  if (alpha > noise) return solve_symmetric([&] { return shifted(matrix, alpha); }, side, job);
  const PivotedLdlt factors(matrix, noise, job);
  return {.x = factors.solve(side, job), .singular = factors.rank() < matrix.size()};
}

}  // namespace

void Readout::for_each_strip(const BasisTiles& tiles, const Selection& rows, Blocks parts,
                             const Job& job, const std::function<void(const Strip&)>& visit) const {
  tiles.for_each_strip(rows, parts, job, [&](const Strip& strip) {
    for (Index i = 0; i < strip.rows.count; ++i) {
      add_scaled(strip.values.row(i), -1.0, shift.data(), map.cols());
    }
    visit(strip);
  });
}

Matrix<double> left_out_residuals(const Readout& readout, const BasisTiles& tiles, const Table& X,
                                  const WeightedSubset& subset, const Targets& targets, Range some,
                                  const Job& job) {
  const Index m = readout.map.rows();
  Matrix<double> residuals = targets.rows(some);
  Stage stage(job, "leaving rows out", static_cast<double>(some.count));
  const auto visit = [&](const Strip& strip) {
    for (Index i = strip.rows.first; i < strip.rows.end(); ++i) {
      const double* values = strip.values.row(i - strip.rows.first);
      const double left =
          readout.share_left(subset.weights[some.first + i], dot(values, values, m));
      add_scaled(residuals.row(i), -1.0, values + m, residuals.cols());
      scale(residuals.row(i), 1 / left, residuals.cols());
    }
    stage.advance(static_cast<double>(strip.rows.count));
  };
  readout.for_each_strip(tiles, Selection{X, subset.rows}.part(some),
                         BasisTiles::segments(some.count), job, visit);
  return residuals;
}

ReducedSystem::ReducedSystem(const Basis& basis, FeatureSums sums, std::vector<double> shift,
                             KernelForm form, const Job& job)
    : map_(basis.root.view().transposed()),
      matrix_(sums.products),
      right_(sums.cross.view().middle_cols(0, std::ssize(shift))),
      centre_(1, basis.size(), 0.0),
      target_means_(shift.size()),
      shift_(std::move(shift)),
      weight_(sums.totals.back()),
      trace_(checked_trace(matrix_)),
      intercept_(form.intercept) {
  const Index m = basis.size();
  const Index count = right_.cols();
  if (intercept_) {
    add_scaled(target_means_.data(), 1 / weight_, sums.totals.data(), count);
    for (Index j = 0; j < m; ++j) centre_(0, j) = sums.cross(j, count) / weight_;
    for (Index j = 0; j < m; ++j) {
      add_scaled(&matrix_(j, j), -sums.cross(j, count), &centre_(0, j), m - j);
      add_scaled(right_.row(j), -centre_(0, j), sums.totals.data(), count);
    }
  }
  if (form.penalise_coefficients) mix(sums.products, job);
}

void ReducedSystem::mix(const Symmetric<double>& products, const Job& job) {
  const Matrix<double> r = factor_of(products, least_alpha(trace_) / 10, job).triangle;
  const ConstView<double> turned = r.view().transposed();
  matrix_ =
      Symmetric<double>::upper_of(product(r, matrix_.multiply(Matrix<double>(turned), job), job));
  right_ = product(r, right_, job);
  centre_ = product(centre_, turned, job);
  map_ = product(map_, turned, job);
  trace_ = checked_trace(matrix_);
}

RidgeSolution ReducedSystem::solve(std::span<const double> alphas, const Job& job) const {
  std::map<double, std::vector<Index>> groups;
  for (Index j = 0; j < right_.cols(); ++j) groups[alphas[j]].push_back(j);
  Matrix<double> u(right_.rows(), right_.cols());
  SymmetricSolution worst;
  for (const auto& group : groups) {
    const std::vector<Index>& columns = group.second;
    const Matrix<double> side(pick_rows(right_.view().transposed(), columns).view().transposed());
    const SymmetricSolution solved = solve_shifted(matrix_, group.first, 1e-14 * trace_, side, job);
    for (Index k = 0; k < side.cols(); ++k) {
      copy(solved.x.view().middle_cols(k, 1), u.view().middle_cols(columns[k], 1));
    }
    worst.residual = std::max(worst.residual, solved.residual);
    worst.singular = worst.singular || solved.singular;
  }
  RidgeSolution solution = expand(u, job);
  solution.error = worst.residual;
  solution.singular = worst.singular;
  return solution;
}

ReducedFit ReducedSystem::solve_for_left_out(double alpha, const Job& job) const {
  alpha = std::max(alpha, least_alpha(trace_));
  NormalFactor factor = factor_of(matrix_, alpha, job);
  factor.triangle = {};
  const Matrix<double> u = factor.solve(right_, job);
  ReducedFit fit{expand(u, job), product(right_.view().transposed(), u, job),
                 readout(factor.root.view().transposed(), u, job)};
  fit.solution.alpha = alpha;
  for (Index a = 0; a < u.cols(); ++a) {
    add_scaled(fit.explained.row(a), weight_ * target_means_[a], target_means_.data(), u.cols());
  }
  return fit;
}

Readout ReducedSystem::readout(ConstView<double> frame, ConstView<double> solutions,
                               const Job& job) const {
  const Index m = frame.rows;
  Matrix<double> both(m, m + solutions.cols);
  copy(frame, both.view().middle_cols(0, m));
  copy(solutions, both.view().middle_cols(m, solutions.cols));
  const Matrix<double> middle = product(centre_, both, job);
  std::vector<double> shift(middle.data(), middle.data() + middle.size());
  for (Index j = 0; j < solutions.cols; ++j) shift[m + j] -= target_means_[j % right_.cols()];
  return {product(map_, both, job), std::move(shift), intercept_ ? 1 / weight_ : 0};
}

RidgeSolution ReducedSystem::expand(const Matrix<double>& u, const Job& job) const {
  RidgeSolution solution{product(map_, u, job), shift_};
  const Matrix<double> middle = product(centre_, u, job);
  for (Index j = 0; j < u.cols(); ++j) solution.offsets[j] += target_means_[j] - middle(0, j);
  return solution;
}

}  // namespace dmx
