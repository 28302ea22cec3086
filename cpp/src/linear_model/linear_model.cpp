// Ordinary least squares and ridge regression (Hoerl and Kennard, 1970): for each target,
//
//   minimise sum_i w_i (y_i - intercept - x_i . coefficients)^2 + alpha |coefficients|^2.
//
// This file chooses the primal, the dual or the iterative form.
#include "dmx/linear_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "linalg/normal_factor.hpp"
#include "linear_model/centred_table.hpp"
#include "linear_model/iterative.hpp"
#include "linear_model/linear_model.hpp"
#include "linear_model/nnls.hpp"
#include "linear_model/regressor_record.hpp"
#include "linear_model/systems.hpp"

namespace dmx {
namespace linear_model {
namespace {

// A sparse table of up to so many columns takes the primal form, which then needs under 4 MB.
constexpr Index few_columns = 256;
// Summing a sparse table's Gram matrix may take so many products for each entry, and the QR that
// collinear columns would need so many. By estimate, each is the time of a few hundred iterations.
constexpr double gram_products_per_entry = 400;
constexpr double qr_products_per_entry = 4000;
// The active-set method for positive coefficients takes the cube of the columns. Above so many, a
// ridge regression takes the iterative form.
constexpr Index most_active_set_columns = 1000;

// An alpha for each target, for each of several fits.
using Settings = std::vector<std::vector<double>>;

// Whether a sparse table's Gram matrix is small beside the table, and quick to sum and to factor.
bool suits_direct_solve(const Problem& problem, double least_alpha, const Job& job) {
  const WeightedRows& rows = problem.rows;
  if (problem.is_tiny() || rows.cols() <= few_columns) return true;
  double entries = 0;
  double products = 0;
  for_each_row(rows, job, [&](const auto& view, Index, Index row) {
    if constexpr (requires { view.offsets; }) {
      const double count = view.offsets[row + 1] - view.offsets[row];
      entries += count;
      products += count * count;
    }
  });
  const auto n = static_cast<double>(rows.count());
  const bool may_need_qr =
      std::pow(problem.sqrt_alpha(least_alpha), 2) * NormalFactor::loose_limit < n;
  const double bytes = NormalFactor::bytes(rows.cols() + 1);
  return bytes <= 12 * entries && job.has_memory(bytes) &&
         products <= gram_products_per_entry * entries &&
         !(may_need_qr &&
           Work(n, rows.cols(), rows.cols()).operations > qr_products_per_entry * entries);
}

RidgeForm choose_form(const Problem& problem, double least_alpha, double largest_alpha,
                      const Job& job) {
  const bool is_sparse = problem.rows.table.is_sparse();
  if (is_sparse && !suits_direct_solve(problem, least_alpha, job)) return RidgeForm::iterative;
  if (!problem.positive) return RidgeForm::automatic;
  if (problem.rows.cols() <= most_active_set_columns) return RidgeForm::primal;
  if (is_sparse || largest_alpha > 0) return RidgeForm::iterative;
  return problem.rows.count() < problem.rows.cols() ? RidgeForm::dual : RidgeForm::primal;
}

// Non-negative least squares on a dense copy of a wide table, which is smaller than its triangle.
Solution solve_wide_nnls(const Problem& problem, const Job& job) {
  const Index n = problem.rows.count();
  const Index d = problem.rows.cols();
  job.require_memory(24 * static_cast<double>(n) * static_cast<double>(d),
                     "non-negative least squares", "take fewer columns");
  const CentredTable table(problem.rows, problem.intercept, job);
  const CentredTargets y(problem, job);
  Matrix<double> columns(d, n);
  for_each_row(table.rows(), job, [&](const auto& view, Index i, Index row) {
    for_each_entry(view, row, [&, root = std::sqrt(problem.rows.weight(i))](Index j, double value) {
      columns(j, i) = table.squares()[j] > 0 ? root * (value - table.rests()[j]) : 0;
    });
  });
  Matrix<double> coefficients(problem.y.cols, d);
  std::vector<double> target(n);
  for (Index k = 0; k < problem.y.cols; ++k) {
    for (Index i = 0; i < n; ++i) target[i] = std::sqrt(problem.rows.weight(i)) * y(i, k);
    std::ranges::copy(solve_nnls(columns, target, job), coefficients.row(k));
  }
  Solution solution = y.solution(table, sequence(problem.y.cols), coefficients);
  solution.summary.form = RidgeForm::dual;
  return solution;
}

std::vector<LinearFit> fit_each(const Problem& problem, const Settings& settings,
                                const RidgeOptions& options, bool is_path, const Job& job) {
  require(!problem.positive || options.form != RidgeForm::dual,
          "the dual form does not support positive coefficients");
  check_targets(problem, std::ssize(settings), job);
  double least = infinity;
  double largest = 0;
  for (const std::vector<double>& alphas : settings) {
    least = std::min(least, std::ranges::min(alphas));
    largest = std::max(largest, std::ranges::max(alphas));
  }
  const RidgeForm form = options.form == RidgeForm::automatic
                             ? choose_form(problem, least, largest, job)
                             : options.form;
  std::vector<LinearFit> fits;
  const auto add = [&](Solution solution) {
    RegressorBuilder builder(problem, is_path);
    builder.add(0, std::move(solution), 0, sequence(problem.y.cols));
    fits.push_back(std::move(builder).finish());
  };
  if (form == RidgeForm::iterative) {
    require_non_negative("tol", options.tol);
    require(options.max_iterations > 0, "max_iter is ", options.max_iterations,
            ", but must be positive");
    const StoppingRule rule{options.tol, options.max_iterations};
    for (Solution& each : solve_iteratively(problem, settings, rule, job)) add(std::move(each));
  } else if (problem.positive && form == RidgeForm::dual) {
    while (fits.size() < settings.size()) add(solve_wide_nnls(problem, job));
  } else {
    const Systems systems(problem, form, largest, job);
    for (const std::vector<double>& alphas : settings) fits.push_back(systems.fit(alphas, is_path));
  }
  return fits;
}

std::vector<LinearFit> fit_ridges(const Table& X, ConstView<double> y, const Settings& settings,
                                  const RidgeOptions& options, bool is_path, const Job& job) {
  const WeightedRows rows = WeightedRows::of_dense_or_sparse(X, options.sample_weight, job);
  const Problem problem{
      .rows = rows, .y = y, .intercept = options.fit_intercept, .positive = options.positive};
  std::vector<LinearFit> fits = fit_each(problem, settings, options, is_path, job);
  for (LinearFit& fit : fits) fit.summary.triangle = {};
  return fits;
}

}  // namespace

void check_tol(double tol) {
  require(tol >= 0 && tol < 1, "tol is ", tol, ", but must be from 0 to below 1");
}

Solution least_squares(const WeightedRows& design, ConstView<double> remainders,
                       std::span<const double> y, bool intercept, const Job& job) {
  return System::primal({design, column_view(y), intercept, 0, remainders}, job)
      ->solve(0, sequence(1), job);
}

Fit<LinearRegressor, LinearSummary> fit_condensed(const Condensed& rows, bool intercept, double tol,
                                                  bool positive, std::span<const double> alphas,
                                                  const Job& job) {
  const WeightedRows shape{.table = ConstView<double>{nullptr, rows.rows, rows.features()},
                           .weight_exponent = rows.weight_exponent};
  const ConstView<double> y{nullptr, rows.rows, std::ssize(alphas)};
  return Systems({shape, y, intercept, tol, {}, &rows, positive}, RidgeForm::primal, 0, job)
      .fit(alphas);
}

}  // namespace linear_model

Fit<LinearRegressor, LinearSummary> fit_linear_regression(const Table& X, ConstView<double> y,
                                                          const LinearRegressionOptions& options,
                                                          const Context& context) {
  const Job job(context);
  linear_model::check_tol(options.tol);
  const WeightedRows rows = WeightedRows::of_dense_or_sparse(X, options.sample_weight, job);
  const linear_model::Problem problem{.rows = rows,
                                      .y = y,
                                      .intercept = options.fit_intercept,
                                      .tol = options.tol,
                                      .positive = options.positive};
  return std::move(linear_model::fit_each(problem, {std::vector(y.cols, 0.0)}, {}, false, job)[0]);
}

Fit<LinearRegressor, LinearSummary> fit_ridge(const Table& X, ConstView<double> y,
                                              const RidgeOptions& options, const Context& context) {
  const Job job(context);
  const std::vector<double> alphas = checked_alphas(options.alpha, options.alpha_by_target, y.cols);
  return std::move(linear_model::fit_ridges(X, y, {alphas}, options, false, job)[0]);
}

std::vector<Fit<LinearRegressor, LinearSummary>> fit_ridge_path(const Table& X, ConstView<double> y,
                                                                std::span<const double> alphas,
                                                                const RidgeOptions& options,
                                                                const Context& context) {
  const Job job(context);
  require(!alphas.empty(), "alphas is empty");
  linear_model::Settings settings;
  for (const double alpha : alphas) settings.push_back(checked_alphas(alpha, {}, y.cols));
  return linear_model::fit_ridges(X, y, settings, options, true, job);
}

}  // namespace dmx
