#include "linear_model/systems.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/checks.hpp"
#include "linear_model/regressor_record.hpp"

namespace dmx::linear_model {
namespace {

// An estimate of the peak memory for each coefficient, which the solvers hold in double-double.
constexpr double bytes_per_coefficient = 32;

}  // namespace

void check_targets(const Problem& problem, Index fits, const Job& job) {
  require_length("y", problem.y.rows, problem.rows.table.rows());
  check_table("y", problem.y, job);
  job.require_memory(bytes_per_coefficient * static_cast<double>(fits * problem.y.cols) *
                         static_cast<double>(problem.rows.cols()),
                     "holding the coefficients", "fit fewer targets at a time");
}

Systems::Systems(const Problem& problem, RidgeForm form, double largest_alpha, const Job& job)
    : problem_(problem), job_(job), groups_{problem.y.cols, problem.y.cols} {
  if (problem.statistics != nullptr) {
    primal_.push_back(System::primal(problem, job));
    return;
  }
  const bool wide = problem.rows.count() <= problem.parameters();
  const bool square = problem.rows.count() == problem.parameters();
  // With as many rows as coefficients, only the primal names collinear columns, but only the dual
  // keeps its digits in leave-one-out.
  if (form == RidgeForm::dual ||
      (form == RidgeForm::automatic && wide && !(square && largest_alpha == 0))) {
    dual_ = System::dual(problem, largest_alpha, job);
  }
  if (dual_ && wide) return;
  groups_.size =
      std::clamp<Index>(3 * problem_.rows.cols(), 64, std::max<Index>(problem_.rows.cols(), 256));
  for (Index g = 0; g < groups_.count(); ++g) {
    Problem part = problem_;
    part.y = problem_.y.middle_cols(groups_[g].first, groups_[g].count);
    primal_.push_back(System::primal(part, job_));
  }
}

LinearFit Systems::fit(std::span<const double> alphas, bool is_of_path) const {
  RegressorBuilder builder(problem_, is_of_path);
  for (Index g = 0; g < groups_.count(); ++g) {
    std::map<double, std::vector<Index>> by_alpha;
    for (Index k = 0; k < groups_[g].count; ++k)
      by_alpha[alphas[groups_[g].first + k]].push_back(k);
    for (const auto& [alpha, targets] : by_alpha) {
      builder.add(alpha, solve(g, alpha, targets), groups_[g].first, targets);
    }
  }
  return std::move(builder).finish();
}

// Only the primal gives the coefficients' covariance, so a tall table that is solved by the dual
// needs both.
Solution Systems::solve(Index group, double alpha, std::vector<Index> targets) const {
  if (primal_.empty()) return dual_->solve(alpha, targets, job_);
  Solution primal = primal_[group]->solve(alpha, targets, job_);
  if (!dual_) return primal;
  for (Index& target : targets) target += groups_[group].first;
  Solution dual = dual_->solve(alpha, targets, job_);
  dual.covariance_root = std::move(primal.covariance_root);
  dual.residual_stds = std::move(primal.residual_stds);
  dual.degrees_of_freedom = primal.degrees_of_freedom;
  if (alpha == 0) dual.summary.collinear = std::move(primal.summary.collinear);
  return dual;
}

}  // namespace dmx::linear_model
