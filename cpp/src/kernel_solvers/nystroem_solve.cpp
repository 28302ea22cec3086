// The direct route costs 2 m^2 operations a row. A step of conjugate gradients costs the m kernel
// values and little more, and with a subset's system as the start and the preconditioner, a dozen
// do.
#include "kernel_solvers/nystroem_solve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

#include "base/priority_draw.hpp"
#include "kernel_solvers/feature_passes.hpp"
#include "kernel_solvers/nystroem_system.hpp"
#include "linalg/ldlt.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr double tolerance = 1e-6;  // Of the fitted values, relative to their size.
constexpr Index sampled_per_term = 16;
constexpr double usual_steps = 12;
constexpr double rough_step = 0.45;  // Of the time of one in double precision.

// How many steps in double precision take as long as the direct route would.
double affordable_steps(const Training& training, Index terms, Index targets) {
  const auto m = static_cast<double>(terms);
  const double kernel =
      40 + 2 * static_cast<double>(training.space.is_precomputed() ? 20 : training.space.features);
  const double unsampled = 1 - sampled_per_term * m / static_cast<double>(training.size());
  return (kernel + 2 * m) * unsampled / (kernel + 8 * static_cast<double>(targets));
}

// Whether kernel values in single precision leave each feature a digit or two.
bool suits_single_precision(const Basis& basis) {
  const Matrix<double>& root = basis.root;
  const double unit = root(0, 0) * root(0, 0);
  for (Index j = 0; j < basis.size(); ++j) {
    const double blur = 1e-7 * std::sqrt(dot(root.row(j), root.row(j), j + 1)) * root(j, j) / unit;
    if (!(blur < 0.03)) return false;
  }
  return !basis.space.is_precomputed() && unit > 1e-12 && unit < 1e12;
}

// Each vector is a row, with one for each target, in units of its largest value.
class Gradients {
 public:
  Gradients(const Training& training, const Basis& basis, const Targets& targets, double alpha,
            bool intercept, const Job& job)
      : training_(training),
        basis_(basis),
        targets_(targets),
        alpha_(alpha),
        intercept_(intercept),
        job_(job),
        units_(targets.count(), std::numeric_limits<double>::min()),
        target_means_(targets.count()) {
    std::vector<double> row(targets.count());
    for (Index i = 0; i < training.size(); ++i) {
      targets.read(i, row.data());
      for (Index t = 0; t < targets.count(); ++t) {
        units_[t] = std::max(units_[t], std::abs(row[t]));
        if (intercept) target_means_[t] += training.subset.weights[i] / weight_ * row[t];
      }
    }
  }

  // Steps in single precision gain up to five digits, which a pass in double then confirms.
  std::optional<RidgeSolution> run(double steps, bool rough) {
    Stage stage(job_, "solving by conjugate gradients", 1);
    const Matrix<double> right = subset();
    if (!sampled_) return std::nullopt;
    steps_left_ = steps;
    Matrix<double> u = ease(right).vectors;
    const FeaturePasses<double> exact(training_, basis_, job_);
    Matrix<double> residual = residual_at(exact, u);
    for (double error = ease(residual).error; rough && error > tolerance && steps_left_ > 0;) {
      Matrix<double> next = u;
      try {
        descend(FeaturePasses<float>(training_, basis_, job_), next, residual, 1e-5 * error, stage);
      } catch (const std::invalid_argument&) {  // A kernel value is beyond single precision.
        break;
      }
      Matrix<double> next_residual = residual_at(exact, next);
      const double next_error = ease(next_residual).error;
      rough = next_error < error / 10;
      if (!(next_error < error)) break;
      u = std::move(next);
      residual = std::move(next_residual);
      error = next_error;
    }
    const double error = descend(exact, u, std::move(residual), tolerance, stage);
    return error <= tolerance ? std::optional(expand(std::move(u), error)) : std::nullopt;
  }

 private:
  struct Eased {
    Matrix<double> vectors;     // The residuals, preconditioned.
    std::vector<double> sizes;  // Their products with the residuals.
    double error = 0;           // The largest root of a size, relative to the subset's right side.
  };

  // A row of the basis may be all there is along its feature, so each counts, for itself alone.
  // It factors the subset's system, and gives its right side.
  Matrix<double> subset() {
    const WeightedSubset& all = training_.subset;
    WeightedSubset rest{sequence(all.size()), all.weights};
    WeightedSubset drawn;
    for (const Index row : basis_.rows) {
      drawn.rows.push_back(std::ranges::lower_bound(all.rows, row) - all.rows.begin());
      drawn.weights.push_back(std::exchange(rest.weights[drawn.rows.back()], 0));
    }
    rest = stand_ins(rest, (sampled_per_term - 1) * basis_.size(), 0x5eed);
    drawn.rows.insert(drawn.rows.end(), rest.rows.begin(), rest.rows.end());
    drawn.weights.insert(drawn.weights.end(), rest.weights.begin(), rest.weights.end());
    const Targets own{std::vector<double>(targets_.count()),
                      [&](Index i, double* out) { read(drawn.rows[i], out); }};
    const ReducedSystem system(basis_, training_.X, {pick(all.rows, drawn.rows), drawn.weights},
                               own, {intercept_}, job_);
    if (alpha_ >= least_alpha(system.trace())) {
      sampled_ = Ldlt<double>::factor(shifted(system.matrix(), alpha_), job_);
    }
    return Matrix<double>(system.right_side().view().transposed());
  }

  void read(Index i, double* out) const {
    targets_.read(i, out);
    for (Index t = 0; t < targets_.count(); ++t) out[t] = (out[t] - target_means_[t]) / units_[t];
  }

  Eased ease(const Matrix<double>& residual) {
    Matrix<double> turned(residual.view().transposed());
    sampled_->solve(turned, job_);
    Eased eased{Matrix<double>(turned.view().transposed()), {}};
    for (Index t = 0; t < residual.rows(); ++t) {
      eased.sizes.push_back(dot(residual.row(t), eased.vectors.row(t), residual.cols()));
    }
    if (first_sizes_.empty()) first_sizes_ = eased.sizes;
    for (Index t = 0; t < residual.rows(); ++t) {
      const double error = eased.sizes[t] == 0 ? 0 : std::sqrt(eased.sizes[t] / first_sizes_[t]);
      eased.error = std::isfinite(error) ? std::max(eased.error, error) : INFINITY;
    }
    return eased;
  }

  // Gives the error that it ends at.
  template <class T>
  double descend(const FeaturePasses<T>& passes, Matrix<double>& u, Matrix<double> residual,
                 double aim, Stage& stage) {
    const Index m = basis_.size();
    constexpr bool rough = sizeof(T) < sizeof(double);
    aim = std::max(aim, rough ? 0.7 * tolerance : 0);
    Matrix<double> direction(u.rows(), m, 0.0);
    std::vector<double> before(u.rows());
    std::vector<double> errors;
    while (true) {
      const auto [eased, sizes, error] = ease(residual);
      const bool stalled = rough && errors.size() >= 6 && error > errors[errors.size() - 6] / 2;
      if (error <= aim || std::isinf(error) || stalled || steps_left_ <= 0) return error;
      errors.push_back(error);
      steps_left_ -= rough ? rough_step : 1;
      stage.reach(std::log(error) / std::log(tolerance));
      for (Index t = 0; t < u.rows(); ++t) {
        scale(direction.row(t), before[t] > 0 ? sizes[t] / before[t] : 0, m);
        add_scaled(direction.row(t), 1.0, eased.row(t), m);
      }
      before = sizes;
      Matrix<double> image = passes.run(direction, 0, centre_);
      add_scaled(image.data(), alpha_, direction.data(), image.size());
      for (Index t = 0; t < u.rows(); ++t) {
        if (!(sizes[t] > 0)) continue;
        const double length = sizes[t] / dot(direction.row(t), image.row(t), m);
        add_scaled(u.row(t), length, direction.row(t), m);
        add_scaled(residual.row(t), -length, image.row(t), m);
      }
    }
  }

  // It also finds the features' centre.
  Matrix<double> residual_at(const FeaturePasses<double>& passes, const Matrix<double>& u) {
    const Index m = basis_.size();
    const Index count = u.rows();
    const Matrix<double> sums = passes.run(u, 1, {}, [&](Index i, double* values) {
      Matrix<double> wanted(1, count);
      read(i, wanted.data());
      for (Index t = 0; t < count; ++t) values[t] = wanted(0, t) - values[t];
      values[count] = 1;
    });
    centre_.assign(m, 0);
    if (intercept_) add_scaled(centre_.data(), 1 / weight_, sums.row(count), m);
    Matrix<double> residual(sums.view().middle_rows(0, count));
    for (Index t = 0; t < count; ++t) {
      add_scaled(residual.row(t), dot(centre_.data(), u.row(t), m), sums.row(count), m);
      add_scaled(residual.row(t), -alpha_, u.row(t), m);
    }
    return residual;
  }

  RidgeSolution expand(Matrix<double> u, double error) const {
    RidgeSolution solution{.coefficients = {}, .offsets = targets_.shift, .error = error};
    for (Index t = 0; t < u.rows(); ++t) {
      scale(u.row(t), units_[t], u.cols());
      solution.offsets[t] += target_means_[t] - dot(centre_.data(), u.row(t), u.cols());
    }
    solution.coefficients = Matrix<double>(product(u, basis_.root, job_).view().transposed());
    return solution;
  }

  const Training& training_;
  const Basis& basis_;
  const Targets& targets_;
  double alpha_;
  bool intercept_;
  const Job& job_;
  double weight_ = training_.subset.total_weight();
  std::vector<double> units_;
  std::vector<double> target_means_;  // These and the centre are zeros without an intercept.
  std::vector<double> centre_;
  std::optional<Ldlt<double>> sampled_;
  std::vector<double> first_sizes_;
  double steps_left_ = 0;
};

}  // namespace

RidgeSolution solve_reduced(const Training& training, const Basis& basis, const Targets& targets,
                            std::span<const double> alphas, bool intercept, const Job& job) {
  const double steps = affordable_steps(training, basis.size(), targets.count());
  const bool one_alpha = std::ranges::count(alphas, alphas[0]) == std::ssize(alphas);
  const bool rough = suits_single_precision(basis);
  if (steps >= (rough ? 3 + rough_step * usual_steps : usual_steps) && one_alpha && alphas[0] > 0) {
    Gradients gradients(training, basis, targets, alphas[0], intercept, job);
    if (auto solution = gradients.run(2 * steps, rough)) return std::move(*solution);
  }
  return ReducedSystem(basis, training.X, training.subset, targets, {intercept}, job)
      .solve(alphas, job);
}

}  // namespace dmx
