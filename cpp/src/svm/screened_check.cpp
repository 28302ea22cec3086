#include "svm/screened_check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/traits.hpp"
#include "linalg/vector.hpp"

namespace dmx::svm {
namespace {

constexpr int max_screened_checks = 4;
// The width is so many likely rounding errors. If a row turns out to have erred by more than this
// share of it, the next check is wider.
constexpr double screen_width = 300;
constexpr double max_screened_error = 1.0 / 30;
// A row rounds in proportion to its distance from the centre. Beyond so many times the median
// squared norm of the rows that are checked, their errors say nothing of its own.
constexpr double remote_squared_norm = 16;

// A bounded kernel of the plain rows rounds alike in all rows of like norm.
bool rounds_alike(const Data& data) {
  const Kernel::Term& last = data.space.kernel.terms().back();
  return !data.gram && traits_of(last.kind).decays && last.column_gammas.empty();
}

}  // namespace

ScreenedCheck::ScreenedCheck(SolverState& state, bool wanted) : state_(state) {
  if (wanted && state.exact == Exact::near_margin && rounds_alike(*state.problem.data)) {
    checks_left_ = max_screened_checks;
  }
}

std::vector<Index> ScreenedCheck::doubtful_rows(const ActiveSet& active) const {
  const KktViolation violation = active.violation();
  const auto [low, high] = std::minmax(violation.min_low, violation.max_up);
  const std::vector<Index> near = active.violators({high + width_, low - width_});
  const std::vector<double> norms = pick(state_.problem.data->squared_norms, state_.problem.rows);
  std::vector<double> usual = pick(norms, near);
  const auto median = usual.begin() + std::ssize(usual) / 2;
  std::ranges::nth_element(usual, median);
  std::vector<Index> rows;
  for (Index i = 0, next = 0; i < active.size(); ++i) {
    const bool is_near = next < std::ssize(near) && near[next] == i;
    next += static_cast<Index>(is_near);
    if (is_near || norms[i] > remote_squared_norm * *median) rows.push_back(i);
  }
  return rows;
}

bool ScreenedCheck::passes(ActiveSet& active, const std::vector<double>& beta, double rounding) {
  --checks_left_;
  width_ += screen_width * rounding;
  Iterate& exact = state_.solution.iterate;
  const std::vector<Index> rows = doubtful_rows(active);
  const std::vector<double> residuals = state_.kernel.residuals_at(rows, exact, beta);
  double error = 0;
  for (Index k = 0; k < std::ssize(rows); ++k) {
    const double working = std::exchange(active.residuals()[rows[k]], residuals[k]);
    error = std::max(error, std::abs(working - residuals[k]));
  }
  if (error > max_screened_error * width_) {
    width_ = 2 * error / max_screened_error;
    return false;
  }
  if (active.violation().gap() > state_.options.tol) return false;
  exact = {beta, active.residuals()};
  state_.solution.squared_norm = state_.kernel.quadratic_form(beta);
  state_.solution.termination = Termination::converged;
  return true;
}

}  // namespace dmx::svm
