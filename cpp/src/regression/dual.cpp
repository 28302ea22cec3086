// (X X' + alpha I) a = y and coefficients = X' a, with the rows about their means.
//
// Centring leaves X X' singular along the roots of the weights. A column of those roots is put
// beside X to fill that in: it changes nothing else, since the centred y has no part along it.
#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "exact/centred_rows.hpp"
#include "linalg/normal_factor.hpp"
#include "linalg/qr.hpp"
#include "linalg/vector.hpp"
#include "regression/shared_shifts.hpp"
#include "regression/system.hpp"

namespace dmx::regression {
namespace {

GroupMoments moments_of(std::string_view name, const WeightedRows& rows, bool intercept,
                        const Job& job) {
  GroupMoments moments = GroupMoments::of(name, rows, {}, 1, job);
  if (!intercept) moments.uncentre();
  return moments;
}

int size_in(const GroupMoments& moments, Index j) {
  return size_of(std::sqrt(moments.squares(0, j)), moments.centred.scales[j]);
}

void set_exponent(GroupMoments& moments, Index j, int exponent) {
  moments.centred.factors[j] =
      std::ldexp(1.0, std::min(exponent - std::ilogb(moments.centred.scales[j]), 1000));
}

class DualSystem final : public System {
 public:
  DualSystem(const Problem& problem, double largest_alpha, const Job& job)
      : problem_(problem),
        n_(problem.rows.count()),
        d_(problem.rows.cols()),
        y_rows_(problem.rows.with(problem.y)),
        x_(moments_of("X", problem.rows, problem.intercept, job)),
        y_(moments_of("y", y_rows_, problem.intercept, job)),
        filler_(1, n_, 0.0) {
    require(std::isfinite(problem.root_of(largest_alpha)),
            "alpha overflows beside such small weights: rescale them");
    int largest = size_of(problem.root_of(largest_alpha));
    for (Index j = 0; j < d_; ++j) largest = std::max(largest, size_in(x_, j));
    exponent_ = exponent_for(largest);
    for (Index j = 0; j < d_; ++j) set_exponent(x_, j, exponent_);
    for (Index k = 0; k < problem.y.cols; ++k)
      set_exponent(y_, k, y_exponents_.emplace_back(exponent_for(size_in(y_, k))));
    Matrix<double> scratch;
    targets_ = Matrix<double>(y_.centred.by_rows().read({0, n_}, scratch));
    gram_ = x_.centred.by_columns().gram(job);
    if (!problem.intercept) return;
    filling_ = gram_.largest_diagonal() > 1e-200 ? gram_.largest_diagonal() : 1;
    for (Index i = 0; i < n_; ++i)
      filler_(0, i) = std::sqrt(problem.rows.weight(i) / x_.weights[0] * filling_);
    gram_.update(filler_, filler_, Update::add, job);
  }

  Solution solve(double alpha, std::span<const Index> targets, const Job& job) const override {
    NormalFactor factor = factored(shift_of(alpha), NormalFactor::loose_limit, job);
    Solution solution;
    LinearSummary& summary = solution.summary;
    summary.form = RidgeForm::dual;
    summary.by_qr = factor.by_qr;
    summary.refined = problem_.is_small() || factor.condition > 1e3;
    summary.rank = std::ssize(factor.kept) - static_cast<Index>(problem_.intercept);
    if (alpha == 0 ? summary.rank < d_ : !factor.dependent.empty())
      summary.collinear = sequence(d_);
    const Matrix<double> planes = coefficients(
        factor, shift_of(alpha), reachable(factor, targets, job), summary.refined, job);

    const CentredRows& x = x_.centred;
    for (Index j = 0; j < d_; ++j) solution.centre.push_back(x.centres(0, j) / x.scales[j]);
    solution.coefficients = Matrix<DoubleDouble>(planes.cols(), d_);
    for (Index k = 0; k < planes.cols(); ++k) {
      const Index t = targets[k];
      DoubleDouble offset =
          DoubleDouble{y_.centred.centres(0, t), y_.centred.centre_errors(0, t)}.times_power_of_two(
              1 / y_.centred.scales[t]);
      const int exponent = exponent_ - y_exponents_[t];
      require(std::abs(exponent) < 1000,
              "the coefficients are beyond double precision: rescale X or y");
      const double unit = std::ldexp(1.0, exponent);
      for (Index j = 0; j < d_; ++j) {
        solution.coefficients(k, j) = {planes(j, k) * unit};
        offset.add(-x.centre_errors(0, j) / x.scales[j] * (planes(j, k) * unit));
      }
      solution.offsets.push_back(offset.normal());
    }
    if (alpha == 0) summary.triangle = without_filler(std::move(factor.triangle));
    return solution;
  }

  // A residual is a / (the diagonal of the inverse, less the filler's part).
  void leave_one_out(std::span<const double> alphas, const LeftOut& out,
                     const Job& job) const override {
    std::vector<double> shifts(alphas.size());
    std::ranges::transform(alphas, shifts.begin(), [&](double alpha) { return shift_of(alpha); });
    const auto score = [&](Index a, const Matrix<double>& duals, const double* diagonal) {
      for (Index i = 0; i < n_; ++i) {
        const double own =
            diagonal[i] -
            (filling_ > 0 ? filler_(0, i) * filler_(0, i) / filling_ / (filling_ + shifts[a]) : 0);
        for (Index k = 0; k < duals.cols(); ++k) {
          const double error = duals(i, k) / own * std::ldexp(out.unit, -y_exponents_[k]);
          out.totals(k, a) += error * error;
          if (out.each.data != nullptr)
            out.each(problem_.rows.row(i), k * out.totals.cols + a) = error * error;
        }
      }
    };
    const SharedShifts plan(gram_, shifts, alphas.size() > 4, job);
    if (plan.reduced && !plan.shared.empty()) {
      const ShiftedSystems systems(*plan.reduced, pick(shifts, plan.shared));
      const Matrix<double> diagonals = systems.inverse_diagonals(job);
      Matrix<double> rotated = targets_;
      plan.reduced->apply_q_transposed(rotated, job);
      for (Index s = 0; s < std::ssize(plan.shared); ++s) {
        Matrix<double> duals = systems.solve(s, rotated);
        plan.reduced->apply_q(duals, n_, job);
        score(plan.shared[s], duals, diagonals.row(s));
      }
    }
    for (const Index a : plan.alone) {
      const NormalFactor factor = factored(shifts[a], NormalFactor::strict_limit, job);
      require(factor.dependent.empty(), "alpha = ", alphas[a],
              " is lost in rounding beside the largest column of X: rescale the columns");
      score(a, factor.solve(targets_, job), factor.inverse_diagonal.data());
    }
  }

 private:
  double shift_of(double alpha) const {
    return std::pow(std::ldexp(problem_.root_of(alpha), exponent_), 2);
  }

  NormalFactor factored(double shift, double limit, const Job& job) const {
    Symmetric<double> matrix = gram_;
    for (Index i = 0; i < n_; ++i) matrix(i, i) += shift;
    const double longest = std::sqrt(std::max(matrix.largest_diagonal(), 1e-200));
    const std::vector noise(n_, longest * std::max(NormalFactor::rounding(d_, n_), problem_.tol));
    return NormalFactor::of(
        std::move(matrix), limit, noise,
        [&] {
          if (triangle_.size() == 0) {
            triangle_ = triangle_of(x_.centred.by_columns(), job);
            absorb_rows(triangle_, filler_, job);
          }
          return shift > 0 ? triangle_of(std::vector(n_, std::sqrt(shift)), triangle_, job)
                           : triangle_;
        },
        job);
  }

  // If some rows depend on others, not every y can be met. This gives the nearest that can.
  Matrix<double> reachable(const NormalFactor& factor, std::span<const Index> targets,
                           const Job& job) const {
    const Matrix<double> by_target = pick_rows(targets_.view().transposed(), targets);
    Matrix<double> y(by_target.view().transposed());
    if (factor.dependent.empty() || factor.kept.empty()) return y;
    const Matrix<double> nearest =
        solve_near(factor.relations.view().transposed(), pick_rows(y, factor.dependent),
                   pick_rows(y, factor.kept), job);
    for (Index i = 0; i < nearest.rows(); ++i)
      std::copy_n(nearest.row(i), y.cols(), y.row(factor.kept[i]));
    return y;
  }

  Matrix<double> coefficients(const NormalFactor& factor, double shift, const Matrix<double>& y,
                              bool refine, const Job& job) const {
    Matrix<double> duals = factor.solve(y, job);
    Matrix<double> planes = x_.centred.by_columns().times(duals, job);
    for (int round = 0; refine && round < 4; ++round) {
      Matrix<double> excess = x_.centred.by_rows().times(planes, job);
      multiply<double>(filler_.view().transposed(), product(filler_, duals, job), excess,
                       Update::add);
      add_scaled(excess.data(), shift, duals.data(), y.size());
      add_scaled(excess.data(), -1.0, y.data(), y.size());
      const Matrix<double> step = factor.solve(excess, job);
      const Matrix<double> change = x_.centred.by_columns().times(step, job);
      add_scaled(duals.data(), -1.0, step.data(), y.size());
      add_scaled(planes.data(), -1.0, change.data(), planes.size());
      if (squared_norm(change) <= 1e-20 * squared_norm(planes)) break;
    }
    return planes;
  }

  Matrix<double> without_filler(Matrix<double> triangle) const {
    for (Index i = 0; i < triangle.rows(); ++i) {
      if (filling_ > 0)
        add_scaled(triangle.row(i), -dot(triangle.row(i), filler_.data(), n_) / filling_,
                   filler_.data(), n_);
      scale(triangle.row(i), std::ldexp(1.0, problem_.rows.weight_exponent / 2 - exponent_), n_);
    }
    return triangle;
  }

  Problem problem_;
  Index n_;
  Index d_;
  WeightedRows y_rows_;
  GroupMoments x_;
  GroupMoments y_;
  int exponent_ = 0;  // All of X is taken times 2 to this.
  std::vector<int> y_exponents_;
  Matrix<double> targets_;
  Matrix<double> filler_;
  double filling_ = 0;  // The filler's squared length.
  Symmetric<double> gram_{0};
  mutable Matrix<double> triangle_;  // The R of X' and the filler, once an alpha has needed it.
};

}  // namespace

std::unique_ptr<System> System::dual(const Problem& problem, double largest_alpha, const Job& job) {
  job.require_memory(NormalFactor::bytes(problem.rows.count()),
                     message("the dual system of ", problem.rows.count(), " rows"),
                     "take the primal, or fewer rows");
  return std::make_unique<DualSystem>(problem, largest_alpha, job);
}

}  // namespace dmx::regression
