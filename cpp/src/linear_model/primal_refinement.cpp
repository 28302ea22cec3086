// Correcting a first solution with residuals in double-double.
#include <algorithm>
#include <cmath>

#include "linalg/vector.hpp"
#include "linear_model/primal.hpp"

namespace dmx::linear_model {

// Three things cost the first solution more than three digits: the condition, a fit so close that
// its residual cancels, and an intercept that is a small difference of large terms.
bool PrimalSystem::needs_refining(const Factored& system, std::span<const Index> targets,
                                  const Solved& solved) const {
  if (problem_.is_small() || problem_.remainders.cols > 0 || system.factor.condition > 1e3)
    return true;
  const Frame& frame = system.frame;
  for (Index k = 0; k < std::ssize(targets); ++k) {
    const Index column = d_ + targets[k];
    double intercept = frame.centres[column] * frame.factors[column];
    double terms = 0;
    for (Index j = 0; j < d_; ++j) {
      const double term = frame.centres[j] * frame.factors[j] * solved.planes(k, j).high;
      intercept -= term;
      terms += term * term;
    }
    if (solved.squares[k] < 1e-6 * entry(system, column, column) ||
        terms > 1e6 * intercept * intercept)
      return true;
  }
  return false;
}

// The semi-normal equations, corrected with residuals in double-double (Bjorck, 1987).
void PrimalSystem::refine(const Factored& system, std::span<const Index> targets, Solved& solved,
                          const Job& job) const {
  const NormalFactor& factor = system.factor;
  const Index count = std::ssize(targets);
  // A step leaves about this share of the error. Each y has a length near 1.
  const double rate =
      std::min(1e-14 * (factor.by_qr ? std::sqrt(factor.condition) : factor.condition), 0.5);
  const double goal = (problem_.is_small() ? 1e-29 : 1e-17) / std::sqrt(factor.condition);
  double last_step = infinity;
  solved.refined = true;
  for (int round = 0; round < 30; ++round) {
    Residuals residuals =
        problem_.condensed != nullptr
            ? Residuals::of(*problem_.condensed, system.frame, targets, solved.planes, job)
            : Residuals::of(problem_, system.frame, targets, solved.planes, job);
    Matrix<double> slopes(d_, count);
    for (Index k = 0; k < count; ++k) {
      if (!problem_.intercept) residuals.sums(k, d_) = {};
      for (Index j = 0; j < d_; ++j) {
        const DoubleDouble pull = solved.planes(k, j) * system.penalties[j] * system.penalties[j];
        slopes(j, k) = (residuals.sums(k, j) - pull - residuals.sums(k, d_) * system.means[j]).high;
      }
    }
    const Matrix<double> fall = product(factor.root, slopes, job);
    const double step = std::sqrt(squared_norm(fall));
    solved.squares = residuals.squares;
    if (!(step < last_step)) return;
    const Matrix<double> change = product(factor.root.view().transposed(), fall, job);
    for (Index k = 0; k < count; ++k) {
      double shift = residuals.sums(k, d_).high / scatter_.weight;
      double gained = shift * shift * scatter_.weight;
      for (Index i = 0; i < fall.rows(); ++i) gained += fall(i, k) * fall(i, k);
      solved.squares[k] = std::max(solved.squares[k] - gained, 0.0);
      for (Index j = 0; j < d_; ++j) {
        solved.planes(k, j) = solved.planes(k, j) + DoubleDouble{change(j, k)};
        shift -= system.means[j] * change(j, k);
      }
      solved.planes(k, d_) = solved.planes(k, d_) + DoubleDouble{shift};
    }
    if (step * rate < goal) return;
    last_step = step / 2;
  }
}

}  // namespace dmx::linear_model
