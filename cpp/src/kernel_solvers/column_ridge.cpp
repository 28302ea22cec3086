#include "kernel_solvers/column_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "base/columns.hpp"
#include "kernel_solvers/landmarks.hpp"
#include "kernel_solvers/row_space.hpp"
#include "kernels/kernel_rows.hpp"
#include "linalg/ldlt.hpp"
#include "linalg/qr.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

// By a count of operations, with so many rows a column even the pivoted route is the quicker.
constexpr Index rows_per_column = 8;
// Up to this condition number, the kernel matrix keeps about seven digits.
constexpr double gram_limit = 1e9;
// Up to this one, the columns serve as features without a change of basis.
constexpr double plain_limit = 1e4;
// Below this, dividing by alpha may overflow, and it counts as 0.
constexpr double negligible_alpha = 1e-150;
// Estimated memory, in arrays of doubles with the shape of X and of the targets.
constexpr double table_copies = 6;
constexpr double target_copies = 8;

Symmetric<double> gram_of(ConstView<double> rows, const Job& job) {
  const auto read = [rows](Range some, Matrix<double>&) {
    return rows.middle_rows(some.first, some.count);
  };
  Symmetric<double> gram = RowStream{rows.rows, rows.cols, read}.gram(job);
  checked_trace(gram);
  return gram;
}

// A row for each axis of the span. Rows of zeros get one axis of zeros.
Matrix<double> axes_of(const Matrix<double>& rows, const Job& job) {
  const Index d = rows.cols();
  RowSpace space =
      RowSpace::of(rows.rows() > d ? triangle_of(std::vector<double>(d), rows, job) : rows, d,
                   NormalFactor::rounding(rows.rows(), d), job);
  return space.rows.empty() ? Matrix<double>(1, d, 0.0) : std::move(space.axes);
}

// Turns a group's residuals r into inverse(I - Z Z') r, by Woodbury's identity if Z is tall. They
// are NaN if rounding hides them.
void leave_out(const Matrix<double>& z, Matrix<double>& residuals, const Job& job) {
  const bool tall = z.rows() > z.cols();
  const ConstView<double> side = tall ? z.view() : z.view().transposed();
  Symmetric<double> rest = shifted(Symmetric<double>::zeros(side.cols, job), 1);
  rest.update(side, side, Update::subtract, job);
  const auto factors = Ldlt<double>::factor(std::move(rest), job);
  if (!factors) {
    std::fill_n(residuals.data(), residuals.size(), NAN);
  } else if (tall) {
    Matrix<double> along = product(side.transposed(), residuals, job);
    factors->solve(along, job);
    multiply<double>(z, along, residuals, Update::add, job);
  } else {
    factors->solve(residuals, job);
  }
}

}  // namespace

bool ColumnRidge::is_quicker(const Training& training) {
  return training.space.kernel.is(Kernel::Kind::linear) && !training.X.is_sparse() &&
         training.size() >= rows_per_column * training.X.cols();
}

// With more rows than columns the kernel matrix is singular, and only alpha bounds its condition.
bool ColumnRidge::suits(const Training& training, double alpha, KernelForm form, const Job& job) {
  if (!training.space.kernel.is(Kernel::Kind::linear) || training.X.is_sparse()) return false;
  if (is_quicker(training)) return true;
  const ColumnScales scales = ColumnScales::of(training, training.size(), job);
  const double least = training.size() > training.X.cols() ? 0 : scales.least;
  const double power = form.penalise_coefficients ? 2 : 1;
  return std::pow(scales.largest, power) > gram_limit * std::max(alpha, std::pow(least, power));
}

void ColumnRidge::require_memory(const Training& training, Index targets, const Job& job) {
  const double per_row = table_copies * static_cast<double>(training.X.cols()) +
                         target_copies * static_cast<double>(targets);
  const double bytes = sizeof(double) * static_cast<double>(training.size()) * per_row;
  if (job.has_memory(bytes)) return;
  job.require_memory(bytes, message("an exact kernel fit of ", training.size(), " rows"),
                     suggest_rank({training.size(), training.X.cols(), targets}, "", job));
}

ColumnRidge::ColumnRidge(const Training& training, ConstView<double> targets, KernelForm form,
                         const Job& job)
    : form_(form),
      roots_(training.subset.weights),
      weight_(training.subset.total_weight()),
      means_(training.X.cols()),
      target_means_(targets.cols) {
  require_memory(training, targets.cols, job);
  for (double& root : roots_) root = std::sqrt(root);
  KernelRows<double> rows(training.space);
  rows.assign(training.X, training.subset.rows, &job);
  if (form.intercept) {
    means_ = weighted_means(rows.dense(), training.subset.weights);
    target_means_ = weighted_means(targets, training.subset.weights);
  }
  targets_ = weighted(targets, target_means_);
  find_features(rows.dense(), job);
  const double trace = form.penalise_coefficients ? checked_trace(gram_)
                                                  : dot(training.subset.weights.data(),
                                                        rows.squared_norms().data(), rows.size());
  magnitude_ = trace / static_cast<double>(rows.size());
}

Matrix<double> ColumnRidge::weighted(ConstView<double> rows, std::span<const double> centre) const {
  Matrix<double> result(rows.rows, rows.cols);
  for (Index i = 0; i < rows.rows; ++i) {
    for (Index j = 0; j < rows.cols; ++j) result(i, j) = roots_[i] * (rows(i, j) - centre[j]);
  }
  return result;
}

void ColumnRidge::find_features(ConstView<double> rows, const Job& job) {
  features_ = weighted(rows, means_);
  if (form_.penalise_coefficients) {
    Matrix<double> uncentred = weighted(rows, std::vector<double>(rows.cols));
    const Matrix<double> axes = axes_of(uncentred, job);
    uncentred = product(uncentred, axes.view().transposed(), job);
    gram_ = gram_of(uncentred, job);
    const NormalFactor plain = factor(0, job);
    to_duals_ = product(uncentred, plain.root.view().transposed(), job);
    to_weights_ = product(axes.view().transposed(), plain.triangle.view().transposed(), job);
    drop_large_constants();
  } else {
    if (rows.rows > rows.cols) {
      gram_ = gram_of(features_, job);
      if (NormalFactor::by_ldlt(gram_, plain_limit, job)) return;
    }
    to_weights_ = Matrix<double>(axes_of(features_, job).view().transposed());
  }
  features_ = product(features_, to_weights_, job);
  gram_ = gram_of(features_, job);
}

// The least coefficients give a constant column a weight as large as itself. The intercept takes
// that back, and with it the digits of a score. No weight gives the same fit.
void ColumnRidge::drop_large_constants() {
  const std::vector<double> squares = column_squares(features_);
  const auto size = [&](Index j) { return weight_ * means_[j] * means_[j]; };
  const auto is_constant = [&](Index j) { return squares[j] <= 1e-30 * size(j); };
  double least = INFINITY;
  for (Index j = 0; j < features_.cols(); ++j) {
    if (!is_constant(j)) least = std::min(least, squares[j]);
  }
  for (Index j = 0; j < features_.cols(); ++j) {
    if (is_constant(j) && size(j) > 1e6 * least)
      std::fill_n(to_weights_.row(j), to_weights_.cols(), 0.0);
  }
}

// LDLT does not mind the features' scales. It fails only if they depend on each other and alpha is
// lost beside them.
NormalFactor ColumnRidge::factor(double alpha, const Job& job) const {
  for (const double share : {0.0, graded_rounding}) {
    Symmetric<double> matrix = gram_;
    for (Index j = 0; j < matrix.size(); ++j) {
      matrix(j, j) = gram_(j, j) > 0 ? gram_(j, j) * (1 + share) + alpha : 1;
    }
    if (auto found = NormalFactor::by_ldlt(std::move(matrix), INFINITY, job)) return *found;
  }
  refuse("the columns are lost in rounding: standardize them, or raise alpha");
}

// The dual solution is the residuals over alpha. Where those vanish or alpha does, it is the one of
// minimum norm that gives u.
RidgeSolution ColumnRidge::expand(const NormalFactor& factors, double alpha, const Job& job) const {
  const Index n = features_.rows();
  const Index outputs = targets_.cols();
  const Matrix<double> u =
      factors.solve(product(features_.view().transposed(), targets_, job), job);
  RidgeSolution solution{.coefficients = {},
                         .offsets = target_means_,
                         .residuals = targets_,
                         .alpha = alpha,
                         .weights = to_weights_.size() > 0 ? product(to_weights_, u, job) : u};
  multiply<double>(features_, u, solution.residuals, Update::subtract, job);
  const bool spans_rows = gram_(0, 0) > 0 && gram_.size() + Index{form_.intercept} >= n;
  solution.singular = alpha < negligible_alpha && !spans_rows;
  if (form_.penalise_coefficients) {
    solution.coefficients = product(to_duals_, u, job);
  } else if (spans_rows || solution.singular) {
    solution.coefficients = product(features_, factor(0, job).solve(u, job), job);
  } else {
    solution.coefficients = solution.residuals;
    scale(solution.coefficients.data(), 1 / alpha, n * outputs);
  }
  if (solution.singular) {
    const std::vector<double> missed = column_squares(solution.residuals);
    const std::vector<double> wanted = column_squares(targets_);
    for (Index k = 0; k < outputs; ++k) {
      if (wanted[k] > 0)
        solution.error = std::max(solution.error, std::sqrt(missed[k] / wanted[k]));
    }
  }
  for (Index i = 0; i < n; ++i) {
    scale(solution.coefficients.row(i), roots_[i], outputs);
    scale(solution.residuals.row(i), 1 / roots_[i], outputs);
  }
  for (Index j = 0; j < std::ssize(means_); ++j) {
    add_scaled(solution.offsets.data(), -means_[j], solution.weights.row(j), outputs);
  }
  return solution;
}

RidgeSolution ColumnRidge::solve(double alpha, const Job& job) const {
  return expand(factor(alpha, job), alpha, job);
}

// The hat matrix is Z Z', where Z has the whitened features and the intercept's.
RidgeSolution ColumnRidge::solve_with_loo(double alpha, const Groups& groups,
                                          const Job& job) const {
  alpha = std::max(alpha, least_graded_alpha(gram_));
  const NormalFactor factors = factor(alpha, job);
  RidgeSolution solution = expand(factors, alpha, job);
  const Index m = gram_.size();
  const Index outputs = targets_.cols();
  Matrix<double> z(features_.rows(), m + 1);
  multiply<double>(features_, factors.root.view().transposed(), z.view().middle_cols(0, m),
                   Update::assign, job);
  Matrix<double>& loo = solution.loo_residuals = solution.residuals;
  for (Index i = 0; i < z.rows(); ++i) {
    z(i, m) = form_.intercept ? roots_[i] / std::sqrt(weight_) : 0;
    const double rest = std::max(1 - dot(z.row(i), z.row(i), m + 1), 1e-15);
    scale(loo.row(i), groups.empty() ? 1 / rest : roots_[i], outputs);
  }
  for (const std::vector<Index>& group : groups) {
    job.checkpoint();
    Matrix<double> part = pick_rows(loo, group);
    leave_out(pick_rows(z, group), part, job);
    for (Index i = 0; i < part.rows(); ++i) {
      for (Index k = 0; k < outputs; ++k) loo(group[i], k) = part(i, k) / roots_[group[i]];
    }
  }
  return solution;
}

}  // namespace dmx
