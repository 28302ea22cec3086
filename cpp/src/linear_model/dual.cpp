// (X X' + alpha I) a = y and coefficients = X' a, with the rows about their means.
//
// Centring leaves X X' singular along the roots of the weights. A column of those roots is put
// beside X to fill that in: it changes nothing else, since the centred y has no part along it.
#include <algorithm>
#include <cmath>
#include <optional>

#include "base/checks.hpp"
#include "exact/centred_rows.hpp"
#include "linalg/normal_factor.hpp"
#include "linalg/vector.hpp"
#include "linear_model/graded_rows.hpp"
#include "linear_model/shared_shifts.hpp"
#include "linear_model/system.hpp"

namespace dmx::linear_model {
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
    const double shift = shift_of(alpha);
    std::optional<NormalFactor> factor = by_ldlt(shift, NormalFactor::loose_limit, job);
    Solution solution;
    LinearSummary& summary = solution.summary;
    summary.form = RidgeForm::dual;
    summary.by_qr = !factor;
    summary.refined = !factor || problem_.is_small() || factor->condition > 1e3;
    summary.rank =
        (factor || alpha > 0 ? n_ : graded(job).rank()) - static_cast<Index>(problem_.intercept);
    if (alpha == 0 && summary.rank < d_) summary.collinear = sequence(d_);
    const Matrix<double> by_target = pick_rows(targets_.view().transposed(), targets);
    const Matrix<double> y(by_target.view().transposed());
    const Matrix<double> planes = factor ? coefficients(*factor, shift, y, summary.refined, job)
                                         : graded(job).solve(y, shift, job);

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
    if (alpha == 0)
      summary.triangle = without_filler(factor ? factor->triangle : graded(job).triangle());
    return solution;
  }

  // A residual is a / (the diagonal of the inverse, less the filler's part).
  std::vector<Doubt> leave_one_out(std::span<const double> alphas, const LeftOut& out,
                                   const Job& job) const override {
    std::vector<Doubt> doubts;
    std::vector<double> shifts(alphas.size());
    std::ranges::transform(alphas, shifts.begin(), [&](double alpha) { return shift_of(alpha); });
    const auto score = [&](Index a, const Matrix<double>& duals, const double* diagonal) {
      // Each entry of `duals` is rounded in proportion to the largest, and each y has a length
      // near 1.
      const auto [lowest, highest] = std::ranges::minmax(std::span(duals.data(), duals.size()));
      const double largest = std::max(-lowest, highest) * std::sqrt(static_cast<double>(n_));
      for (Index i = 0; i < n_; ++i) {
        const double own =
            diagonal[i] -
            (filling_ > 0 ? filler_(0, i) * filler_(0, i) / filling_ / (filling_ + shifts[a]) : 0);
        const Index row = problem_.rows.row(i);
        Doubt doubt{i, a, Doubt::of(own / std::max(largest, diagonal[i]))};
        for (Index k = 0; k < duals.cols(); ++k) {
          const double error = duals(i, k) / own * std::ldexp(out.unit, -y_exponents_[k]);
          if (doubt.matters()) {
            doubt.squares.push_back(error * error);
          } else {
            out.add(row, k, a, error * error);
          }
        }
        if (doubt.matters()) doubts.push_back(std::move(doubt));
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
      std::optional<NormalFactor> factor = by_ldlt(shifts[a], NormalFactor::strict_limit, job);
      if (!factor) factor = graded(job).factor(shifts[a], job);
      score(a, factor->solve(targets_, job), factor->inverse_diagonal.data());
    }
    return doubts;
  }

 private:
  double shift_of(double alpha) const {
    return std::pow(std::ldexp(problem_.root_of(alpha), exponent_), 2);
  }

  // The limit is on the largest row against the least spread, since rounding is that row's.
  std::optional<NormalFactor> by_ldlt(double shift, double limit, const Job& job) const {
    Symmetric<double> matrix = shifted(gram_, shift);
    const double largest = matrix.largest_diagonal();
    std::optional<NormalFactor> factor = NormalFactor::by_ldlt(std::move(matrix), limit, job);
    const double most = std::min(limit, 0.25 / (problem_.tol * problem_.tol));
    if (factor && !(largest * std::ranges::max(factor->inverse_diagonal) <= most)) factor.reset();
    return factor;
  }

  const GradedRows& graded(const Job& job) const {
    if (graded_) return *graded_;
    std::vector<double> lengths(d_);
    for (Index j = 0; j < d_; ++j) {
      lengths[j] = std::sqrt(x_.squares(0, j)) * x_.centred.factors[j];
      require(x_.squares(0, j) == 0 || size_in(x_, j) + exponent_ > -380, "column ", j,
              " of X is under 1e-114 of the largest, or of the root of alpha: rescale it");
    }
    return graded_.emplace(x_.centred, lengths, std::span(filler_.data(), n_),
                           problem_.tol * std::sqrt(gram_.largest_diagonal()), job);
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
  mutable std::optional<GradedRows> graded_;  // Made when an alpha first needs it.
};

}  // namespace

std::unique_ptr<System> System::dual(const Problem& problem, double largest_alpha, const Job& job) {
  job.require_memory(NormalFactor::bytes(problem.rows.count()),
                     message("the dual system of ", problem.rows.count(), " rows"),
                     "take the primal, or fewer rows");
  return std::make_unique<DualSystem>(problem, largest_alpha, job);
}

}  // namespace dmx::linear_model
