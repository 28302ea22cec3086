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
// one of minimum norm is the smoothest.
SymmetricSolution solve_shifted(const Symmetric<double>& matrix, double alpha, double noise,
                                const Matrix<double>& side, const Job& job) {
  if (alpha > noise) return solve_symmetric([&] { return shifted(matrix, alpha); }, side, job);
  const PivotedLdlt factors(matrix, noise, job);
  return {.x = factors.solve(side, job), .singular = factors.rank() < matrix.size()};
}

}  // namespace

void Readout::for_each_strip(const LandmarkTiles& tiles, const Selection& rows, Blocks parts,
                             const Job& job, const std::function<void(const Strip&)>& visit) const {
  tiles.for_each_strip(rows, parts, job, [&](const Strip& strip) {
    for (Index i = 0; i < strip.rows.count; ++i) {
      add_scaled(strip.values.row(i), -1.0, shift.data(), map.cols());
    }
    visit(strip);
  });
}

Matrix<double> loo_residuals_of(const Readout& readout, const LandmarkTiles& tiles, const Table& X,
                                const WeightedSubset& subset, const Targets& targets, Range some,
                                const Job& job) {
  const Index m = readout.map.rows();
  Matrix<double> residuals = targets.rows(some);
  Stage stage(job, "computing leave-one-out residuals", static_cast<double>(some.count));
  const auto visit = [&](const Strip& strip) {
    for (Index i = strip.rows.first; i < strip.rows.end(); ++i) {
      const double* values = strip.values.row(i - strip.rows.first);
      const double divisor =
          readout.one_minus_leverage(subset.weights[some.first + i], dot(values, values, m));
      add_scaled(residuals.row(i), -1.0, values + m, residuals.cols());
      scale(residuals.row(i), 1 / divisor, residuals.cols());
    }
    stage.advance(static_cast<double>(strip.rows.count));
  };
  readout.for_each_strip(tiles, Selection{X, subset.rows}.part(some),
                         LandmarkTiles::segments(some.count), job, visit);
  return residuals;
}

NystroemSystem::NystroemSystem(const Landmarks& landmarks, FeatureSums sums,
                               std::vector<double> shift, KernelForm form, const Job& job)
    : landmarks_(landmarks),
      map_(landmarks.feature_map()),
      centre_(1, landmarks.size(), 0.0),
      target_means_(shift.size()),
      shift_(std::move(shift)),
      weight_(sums.totals.back()),
      intercept_(form.intercept) {
  if (intercept_) centre(sums);
  sums.shift(landmarks.origin);
  trace_ = checked_trace(sums.products);
  if (!intercept_) take(sums);
  if (form.penalise_coefficients) square_kernel(floored(std::move(sums.products)), job);
}

// Graded features have no common level of noise, so each gets a floor of its own.
Symmetric<double> NystroemSystem::floored(Symmetric<double> products) const {
  for (Index j = 0; j < products.size() && landmarks_.has_axes(); ++j) {
    products(j, j) *= 1 + graded_rounding;
  }
  return products;
}

void NystroemSystem::take(const FeatureSums& sums) {
  matrix_ = floored(sums.products);
  rhs_ = Matrix<double>(sums.cross.view().middle_cols(0, std::ssize(shift_)));
}

void NystroemSystem::centre(const FeatureSums& sums) {
  take(sums);
  const Index m = rhs_.rows();
  const Index count = rhs_.cols();
  add_scaled(target_means_.data(), 1 / weight_, sums.totals.data(), count);
  for (Index j = 0; j < m; ++j) centre_(0, j) = sums.cross(j, count) / weight_;
  for (Index j = 0; j < m; ++j) {
    add_scaled(&matrix_(j, j), -sums.cross(j, count), &centre_(0, j), m - j);
    add_scaled(rhs_.row(j), -centre_(0, j), sums.totals.data(), count);
  }
  // A feature was rounded before its origin was taken off, and that noise must not be fitted.
  for (Index j = 0; j < std::ssize(landmarks_.origin); ++j) {
    matrix_(j, j) += weight_ * std::pow(graded_rounding * landmarks_.origin[j], 2);
    centre_(0, j) += landmarks_.origin[j];
  }
}

void NystroemSystem::square_kernel(const Symmetric<double>& products, const Job& job) {
  const double floor = landmarks_.has_axes() ? 0 : least_alpha(trace_) / 10;
  const Matrix<double> r = factor_of(products, floor, job).triangle;
  const ConstView<double> r_transposed = r.view().transposed();
  matrix_ = Symmetric<double>::upper_of(
      product(r, matrix_.multiply(Matrix<double>(r_transposed), job), job));
  rhs_ = product(r, rhs_, job);
  centre_ = product(centre_, r_transposed, job);
  map_ = product(map_, r_transposed, job);
  trace_ = checked_trace(matrix_);
}

RidgeSolution NystroemSystem::solve(std::span<const double> alphas, const Job& job) const {
  std::map<double, std::vector<Index>> groups;
  for (Index j = 0; j < rhs_.cols(); ++j) groups[alphas[j]].push_back(j);
  Matrix<double> u(rhs_.rows(), rhs_.cols());
  SymmetricSolution worst;
  for (const auto& group : groups) {
    const std::vector<Index>& columns = group.second;
    const Matrix<double> side(pick_rows(rhs_.view().transposed(), columns).view().transposed());
    const SymmetricSolution solved =
        landmarks_.has_axes()
            ? SymmetricSolution{factor_of(matrix_, group.first, job).solve(side, job)}
            : solve_shifted(matrix_, group.first, 1e-14 * trace_, side, job);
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

NystroemFit NystroemSystem::solve_with_loo(double alpha, const Job& job) const {
  alpha =
      std::max(alpha, landmarks_.has_axes() ? least_graded_alpha(matrix_) : least_alpha(trace_));
  NormalFactor factor = factor_of(matrix_, alpha, job);
  factor.triangle = {};
  const Matrix<double> u = factor.solve(rhs_, job);
  NystroemFit fit{expand(u, job), product(rhs_.view().transposed(), u, job),
                  readout(factor.root.view().transposed(), u, job)};
  fit.solution.alpha = alpha;
  for (Index a = 0; a < u.cols(); ++a) {
    add_scaled(fit.explained.row(a), weight_ * target_means_[a], target_means_.data(), u.cols());
  }
  return fit;
}

Readout NystroemSystem::readout(ConstView<double> transform, ConstView<double> solutions,
                                const Job& job) const {
  const Index m = transform.rows;
  Matrix<double> both(m, m + solutions.cols);
  copy(transform, both.view().middle_cols(0, m));
  copy(solutions, both.view().middle_cols(m, solutions.cols));
  const Matrix<double> at_centre = product(centre_, both, job);
  std::vector<double> shift(at_centre.data(), at_centre.data() + at_centre.size());
  for (Index j = 0; j < solutions.cols; ++j) shift[m + j] -= target_means_[j % rhs_.cols()];
  return {product(map_, both, job), std::move(shift), intercept_ ? 1 / weight_ : 0};
}

RidgeSolution NystroemSystem::expand(const Matrix<double>& u, const Job& job) const {
  RidgeSolution solution{product(map_, u, job), shift_};
  const Matrix<double> at_centre = product(centre_, u, job);
  for (Index j = 0; j < u.cols(); ++j) solution.offsets[j] += target_means_[j] - at_centre(0, j);
  if (!landmarks_.has_axes()) return solution;
  solution.weights = product(landmarks_.axes.view().transposed(), solution.coefficients, job);
  solution.coefficients =
      product(landmarks_.whitening.view().transposed(), solution.coefficients, job);
  return solution;
}

}  // namespace dmx
