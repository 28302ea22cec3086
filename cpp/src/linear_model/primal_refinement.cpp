// Iterative refinement by the corrected semi-normal equations (after Bjorck, 1987): each step
// solves for a correction with the first factorisation, from residuals in double-double.
#include <algorithm>
#include <cmath>

#include "linalg/vector.hpp"
#include "linear_model/primal.hpp"

namespace dmx::linear_model {

// Three things cost the first solution more than three digits: the condition number, a fit so close
// that its residual cancels, and an intercept that is a small difference of large terms.
bool PrimalSystem::needs_refinement(const Factored& system, std::span<const Index> targets,
                                    const Solved& solved) const {
  if (problem_.is_small() || problem_.remainders.cols > 0 ||
      system.factor.condition > refinement_condition)
    return true;
  const Frame& frame = system.frame;
  for (Index k = 0; k < std::ssize(targets); ++k) {
    const Index column = d_ + targets[k];
    double intercept = frame.centres[column] * frame.factors[column];
    double terms = 0;
    for (Index j = 0; j < d_; ++j) {
      const double term = frame.centres[j] * frame.factors[j] * solved.coefficients(k, j).high;
      intercept -= term;
      terms += term * term;
    }
    if (solved.squares[k] < 1e-6 * entry(system, column, column) ||
        terms > 1e6 * intercept * intercept)
      return true;
  }
  return false;
}

void PrimalSystem::refine(const Factored& system, std::span<const Index> targets, Solved& solved,
                          const Job& job) const {
  const NormalFactor& factor = system.factor;
  const Index count = std::ssize(targets);
  // A step leaves about this fraction of the error. Each y has a norm near 1.
  const double rate =
      std::min(1e-14 * (factor.by_qr ? std::sqrt(factor.condition) : factor.condition), 0.5);
  const double goal = (problem_.is_small() ? 1e-29 : 1e-17) / std::sqrt(factor.condition);
  double last_step = infinity;
  solved.refined = true;
  for (int round = 0; round < 30; ++round) {
    Residuals residuals =
        problem_.statistics != nullptr
            ? Residuals::of(*problem_.statistics, system.frame, targets, solved.coefficients, job)
            : Residuals::of(problem_, system.frame, targets, solved.coefficients, job);
    Matrix<double> descent(d_, count);
    for (Index k = 0; k < count; ++k) {
      if (!problem_.intercept) residuals.sums(k, d_) = {};
      for (Index j = 0; j < d_; ++j) {
        const DoubleDouble penalty_gradient =
            solved.coefficients(k, j) * system.penalties[j] * system.penalties[j];
        descent(j, k) =
            (residuals.sums(k, j) - penalty_gradient - residuals.sums(k, d_) * system.means[j])
                .high;
      }
    }
    const Matrix<double> whitened = product(factor.root, descent, job);
    const double step = std::sqrt(squared_norm(whitened));
    solved.squares = residuals.squares;
    if (!(step < last_step)) return;
    const Matrix<double> change = product(factor.root.view().transposed(), whitened, job);
    for (Index k = 0; k < count; ++k) {
      double shift = residuals.sums(k, d_).high / scatter_.weight;
      double gained = shift * shift * scatter_.weight;
      for (Index i = 0; i < whitened.rows(); ++i) gained += whitened(i, k) * whitened(i, k);
      solved.squares[k] = std::max(solved.squares[k] - gained, 0.0);
      for (Index j = 0; j < d_; ++j) {
        solved.coefficients(k, j) = solved.coefficients(k, j) + DoubleDouble{change(j, k)};
        shift -= system.means[j] * change(j, k);
      }
      solved.coefficients(k, d_) = solved.coefficients(k, d_) + DoubleDouble{shift};
    }
    if (step * rate < goal) return;
    last_step = step / 2;
  }
}

}  // namespace dmx::linear_model
