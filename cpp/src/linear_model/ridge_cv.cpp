// Selects the alpha of a ridge regression by leave-one-out (LOO) cross-validation, in closed form
// (Allen, 1974). Rows or groups whose closed form is lost in rounding are refitted.
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/checks.hpp"
#include "dmx/linear_model.hpp"
#include "linalg/normal_factor.hpp"
#include "linear_model/leave_group_out.hpp"
#include "linear_model/systems.hpp"

namespace dmx {
namespace linear_model {
namespace {

// Budgets, in the operations of `Work`, for refitting without each row whose closed-form LOO
// residuals are slightly inaccurate, and without each whose residuals are useless.
constexpr double optional_refit_operations = 1e10;
constexpr double max_refit_operations = 1e12;
// The relative error above which a closed-form LOO residual is useless.
constexpr double useless_error = 1e-3;

class CrossValidation {
 public:
  CrossValidation(const Problem& problem, const Systems& systems, const Job& job)
      : problem_(problem), systems_(systems), job_(job) {}

  void leave_one_out(std::span<const double> alphas, const LooErrors& out) const {
    if (const System* dual = systems_.dual())
      return refit_suspects(dual->leave_one_out(alphas, out, job_), problem_.y, alphas, out);
    for (Index g = 0; g < systems_.groups().count(); ++g) {
      const auto [first, count] = systems_.groups()[g];
      const Index width = std::ssize(alphas);
      const LooErrors part{
          out.unit, out.totals.middle_rows(first, count),
          out.each.data == nullptr ? out.each : out.each.middle_cols(first * width, count * width)};
      refit_suspects(systems_.primal(g).leave_one_out(alphas, part, job_),
                     problem_.y.middle_cols(first, count), alphas, part);
    }
  }

  void leave_out(const Groups& groups, std::span<const double> alphas, const LooErrors& out) const {
    const auto spoilt = leave_groups_out(problem_, groups, alphas, out, job_);
    Index refits = 0;
    for (const std::vector<Index>& some : spoilt) refits += std::ssize(some);
    for (Index g = 0; g < std::ssize(groups); ++g) {
      for (const Index a : spoilt[g]) {
        require_few_refits(refits, alphas, a);
        const Matrix<double> errors = errors_by_refit(groups[g], problem_.y, alphas[a], out.unit);
        for (Index i = 0; i < errors.rows(); ++i) {
          for (Index k = 0; k < errors.cols(); ++k)
            out.add(problem_.rows.row(groups[g][i]), k, a, errors(i, k));
        }
      }
    }
  }

 private:
  double refit_cost() const {
    const WeightedRows& rows = problem_.rows;
    const Index size = std::min(rows.count(), rows.cols());
    return Work(rows.count() + 10 * size, rows.cols() + 100, size + 100).operations;
  }

  void require_few_refits(Index refits, std::span<const double> alphas, Index culprit) const {
    require(
        refits <= static_cast<Index>(max_refit_operations / refit_cost()) + 2 * std::ssize(alphas),
        "alpha = ", alphas[culprit],
        " is lost in rounding beside X in leave-one-out cross-validation: raise it, or "
        "rescale the columns");
  }

  // Refits without each suspect row, the worst first, as far as the budgets allow.
  void refit_suspects(std::vector<SuspectLoo> suspects, ConstView<double> y,
                      std::span<const double> alphas, const LooErrors& out) const {
    if (suspects.empty()) return;
    std::ranges::stable_sort(suspects, std::greater(), &SuspectLoo::error);
    const auto needed = std::ranges::count_if(
        suspects, [](const SuspectLoo& suspect) { return suspect.error > useless_error; });
    require_few_refits(needed, alphas, suspects[0].alpha);
    for (Index n = 0; n < std::ssize(suspects); ++n) {
      SuspectLoo& suspect = suspects[n];
      if (n < std::max<Index>(needed, std::llround(optional_refit_operations / refit_cost()))) {
        const Matrix<double> errors =
            errors_by_refit({&suspect.row, 1}, y, alphas[suspect.alpha], out.unit);
        suspect.residuals.assign(errors.data(), errors.data() + y.cols);
      }
      for (Index k = 0; k < y.cols; ++k)
        out.add(problem_.rows.row(suspect.row), k, suspect.alpha, suspect.residuals[k]);
    }
  }

  // The residuals of some rising rows, as in `LooErrors`, in a fit without them.
  Matrix<double> errors_by_refit(RowList left_out, ConstView<double> y, double alpha,
                                 double unit) const {
    const WeightedRows& all = problem_.rows;
    WeightedRows rest{.table = all.table, .weight_exponent = all.weight_exponent};
    Matrix<double> held(std::ssize(left_out), all.cols());
    for (Index i = 0, next = 0; i < all.count(); ++i) {
      if (next < held.rows() && i == left_out[next]) {
        read_row(all.table, all.row(i), held.row(next++));
      } else {
        rest.picked.push_back(all.row(i));
        rest.weights.push_back(all.weight(i));
      }
    }
    Matrix<double> errors =
        Systems({rest, y, problem_.intercept}, RidgeForm::automatic, alpha, job_)
            .fit(std::vector(y.cols, alpha))
            .model.predict(held);
    for (Index i = 0; i < held.rows(); ++i) {
      const double root = std::sqrt(all.weight(left_out[i]));
      for (Index k = 0; k < y.cols; ++k)
        errors(i, k) = (y(all.row(left_out[i]), k) - errors(i, k)) * unit * root;
    }
    return errors;
  }

  const Problem& problem_;
  const Systems& systems_;
  const Job& job_;
};

// `residuals` are as in `LooErrors`.
Matrix<double> loo_predictions(const Problem& problem, const Matrix<double>& residuals,
                               double unit) {
  Matrix<double> predictions(residuals.rows(), residuals.cols(), not_a_number);
  const Index alphas = residuals.cols() / problem.y.cols;
  for (Index i = 0; i < problem.rows.count(); ++i) {
    const Index row = problem.rows.row(i);
    const double root = std::sqrt(problem.rows.weight(i));
    for (Index c = 0; c < residuals.cols(); ++c)
      predictions(row, c) = problem.y(row, c / alphas) - residuals(row, c) / root / unit;
  }
  return predictions;
}

double target_scale(const Problem& problem) {
  double largest = 0;
  for (Index i = 0; i < problem.rows.count(); ++i) {
    for (Index k = 0; k < problem.y.cols; ++k)
      largest = std::max(largest, std::abs(problem.y(problem.rows.row(i), k)));
  }
  return scale_for(largest);
}

// The first minimum, where NaN is the greatest.
Index argmin(std::span<const double> errors) {
  return std::ranges::min_element(
             errors, {}, [](double error) { return std::isnan(error) ? infinity : error; }) -
         errors.begin();
}

}  // namespace
}  // namespace linear_model

Fit<LinearRegressor, RidgeCvSummary> fit_ridge_cv(const Table& X, ConstView<double> y,
                                                  const RidgeCvOptions& options,
                                                  const Context& context) {
  const Job job(context);
  const Index count = std::ssize(options.alphas);
  require(count > 0, "alphas is empty");
  for (const double alpha : options.alphas) require_positive("each of alphas", alpha);
  const WeightedRows rows = WeightedRows::of_dense_or_sparse(X, options.sample_weight, job);
  require(rows.count() > 1,
          "X has 1 sample with weight, but leave-one-out cross-validation needs at least 2");
  if (X.is_sparse()) {
    require(
        options.groups.empty(),
        "leaving out each of the groups needs a dense X: for a sparse one, pass cv=GroupKFold()");
    const Index size = std::min(rows.count(), X.cols());
    job.require_memory(
        NormalFactor::bytes(size),
        message("exact leave-one-out cross-validation, with its Gram matrix of ", size, " rows,"),
        "pass cv=5, which needs none");
  }
  const Index kept_rows = options.keep_errors || options.keep_predictions ? X.rows() : 0;
  const Index values = (options.keep_predictions ? 2 : 1) * kept_rows + X.cols() + 500;
  job.require_memory(8 * static_cast<double>(values) * static_cast<double>(y.cols * count),
                     "scoring each alpha", "try fewer, or do not store each row's errors");
  const linear_model::Problem problem{rows, y, options.fit_intercept};
  linear_model::check_targets(problem, 1, job);
  const linear_model::Systems systems(problem, RidgeForm::automatic,
                                      std::ranges::max(options.alphas), job);
  Matrix<double> totals(y.cols, count, 0.0);
  Matrix<double> each(kept_rows, y.cols * count, 0.0);
  const double unit = linear_model::target_scale(problem);
  const linear_model::LooErrors out{unit, totals,
                                    kept_rows > 0 ? each.view() : MatrixView<double>{}};
  const linear_model::CrossValidation validation(problem, systems, job);
  if (options.groups.empty()) {
    validation.leave_one_out(options.alphas, out);
  } else {
    const Groups groups = groups_among(options.groups, X.rows(),
                                       rows.picked.empty() ? sequence(X.rows()) : rows.picked);
    require_two_groups(groups);
    validation.leave_out(groups, options.alphas, out);
  }

  std::vector<double> overall(count);
  for (Index i = 0; i < totals.size(); ++i) overall[i % count] += totals.data()[i];
  std::vector<double> alphas(y.cols);
  for (Index k = 0; k < y.cols; ++k) {
    const std::span<const double> errors =
        options.alpha_per_target ? std::span(totals.row(k), count) : overall;
    const Index best = linear_model::argmin(errors);
    require(std::isfinite(errors[best]),
            "a row lies so far from the others that its leave-one-out error overflows");
    alphas[k] = options.alphas[best];
  }
  const int exponent = rows.weight_exponent - 2 * std::ilogb(unit);
  for (double& total : std::span(totals.data(), totals.size()))
    total = std::ldexp(total / static_cast<double>(X.rows()), exponent);
  Matrix<double> predictions;
  if (options.keep_predictions) predictions = linear_model::loo_predictions(problem, each, unit);
  if (!options.keep_errors) each = {};
  for (double& error : std::span(each.data(), each.size()))
    error = exponent == 0 ? error * error : std::ldexp(error * error, exponent);
  auto [model, linear] = systems.fit(alphas);
  return {std::move(model),
          {std::move(linear), std::move(alphas), std::move(totals), std::move(each),
           std::move(predictions)}};
}

}  // namespace dmx
