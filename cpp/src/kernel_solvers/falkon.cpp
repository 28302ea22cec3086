#include "kernel_solvers/falkon.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "base/priority_draw.hpp"
#include "kernel_solvers/feature_passes.hpp"
#include "kernel_solvers/nystroem_system.hpp"
#include "linalg/ldlt.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr double tolerance = 1e-6;            // Of the fitted values, relative to their size.
constexpr Index subsample_per_landmark = 16;  // Rows in the preconditioner.

// A round in single precision aims to cut the error by this factor, which rounding usually allows.
// Its drift is taken to be at most so many times that of the round before.
constexpr double round_gain = 1e-3;
constexpr double drift_margin = 10;

// The cost model, in estimated operations for each row and landmark. The direct solve costs the
// kernel value and 2 m; an iteration costs the kernel value and a little for each target.
constexpr double kernel_function_cost = 40;  // Beyond 2 for each column.
constexpr double precomputed_columns = 20;   // Reading a precomputed value counts as so many.
constexpr double cost_per_target = 8;
// The same in iterations in double precision.
constexpr double usual_iterations = 12;
constexpr double single_precision_cost = 0.45;  // Of one iteration.
constexpr double refinement_cost = 2;           // Of the passes in double precision around those.

// How many iterations in double precision take as long as the direct solve would.
double break_even_iterations(const Training& training, Index landmarks, Index targets) {
  const auto m = static_cast<double>(landmarks);
  const KernelSpace& space = training.space;
  const double columns =
      space.is_precomputed() ? precomputed_columns : static_cast<double>(space.features);
  const double kernel = kernel_function_cost + 2 * columns;
  const double unsampled = 1 - subsample_per_landmark * m / static_cast<double>(training.size());
  return (kernel + 2 * m) * unsampled / (kernel + cost_per_target * static_cast<double>(targets));
}

// Whether kernel values in single precision leave each feature a digit or two.
bool suits_single_precision(const Landmarks& landmarks) {
  const Matrix<double>& whitening = landmarks.whitening;
  const double unit = whitening(0, 0) * whitening(0, 0);
  for (Index j = 0; j < landmarks.size(); ++j) {
    const double rounding =
        1e-7 * std::sqrt(dot(whitening.row(j), whitening.row(j), j + 1)) * whitening(j, j) / unit;
    if (!(rounding < 0.03)) return false;
  }
  return !landmarks.space.is_precomputed() && unit > 1e-12 && unit < 1e12;
}

// All targets are solved together. Each vector is a row, in units of its target's largest value.
class Falkon {
 public:
  Falkon(const Training& training, const Landmarks& landmarks, const Targets& targets, double alpha,
         bool intercept, const Job& job)
      : training_(training),
        landmarks_(landmarks),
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

  std::optional<RidgeSolution> run(double budget, bool single) {
    Stage stage(job_, "solving by conjugate gradients (Falkon)", 1);
    const Matrix<double> rhs = build_preconditioner();
    if (!preconditioner_) return std::nullopt;
    budget_ = budget;
    Matrix<double> u = precondition(rhs).vectors;
    const FeaturePasses<double> exact(training_, landmarks_, job_);
    Matrix<double> residual = residual_at(exact, u);
    double error = precondition(residual).error;
    if (single) error = refine_in_single_precision(exact, u, residual, error, stage);
    if (error > tolerance) error = conjugate_gradients(exact, u, residual, tolerance, stage);
    if (error <= tolerance) return expand(std::move(u), error);
    if (std::isinf(error) || !job_.out_of_time()) return std::nullopt;
    RidgeSolution solution = expand(std::move(u), error);
    solution.termination = Termination::time_limit;
    return solution;
  }

 private:
  struct Preconditioned {
    Matrix<double> vectors;   // z = M^-1 r, for each residual r.
    std::vector<double> rho;  // r' z
    double error = 0;  // The largest root of rho, relative to the subsample's right-hand side.
  };

  bool may_go_on() const { return budget_ > 0 && !job_.out_of_time(); }

  // Factors the subsample's system, and gives its right-hand side. A landmark may be the only row
  // along its feature, so each is in the subsample, with its own weight.
  Matrix<double> build_preconditioner() {
    const WeightedSubset& all = training_.subset;
    WeightedSubset rest{sequence(all.size()), all.weights};
    WeightedSubset drawn;
    for (const Index row : landmarks_.rows) {
      drawn.rows.push_back(std::ranges::lower_bound(all.rows, row) - all.rows.begin());
      drawn.weights.push_back(std::exchange(rest.weights[drawn.rows.back()], 0));
    }
    rest = stand_ins(rest, (subsample_per_landmark - 1) * landmarks_.size(), 0x5eed);
    drawn.rows.insert(drawn.rows.end(), rest.rows.begin(), rest.rows.end());
    drawn.weights.insert(drawn.weights.end(), rest.weights.begin(), rest.weights.end());
    const Targets own{std::vector<double>(targets_.count()),
                      [&](Index i, double* out) { read(drawn.rows[i], out); }};
    const NystroemSystem system(landmarks_, training_.X,
                                {pick(all.rows, drawn.rows), drawn.weights}, own, {intercept_},
                                job_);
    if (alpha_ >= least_alpha(system.trace())) {
      preconditioner_ = Ldlt<double>::factor(shifted(system.matrix(), alpha_), job_);
    }
    return Matrix<double>(system.right_hand_side().view().transposed());
  }

  void read(Index i, double* out) const {
    targets_.read(i, out);
    for (Index t = 0; t < targets_.count(); ++t) out[t] = (out[t] - target_means_[t]) / units_[t];
  }

  Preconditioned precondition(const Matrix<double>& residual) {
    Matrix<double> columns(residual.view().transposed());
    preconditioner_->solve(columns, job_);
    Preconditioned z{Matrix<double>(columns.view().transposed()), {}};
    for (Index t = 0; t < residual.rows(); ++t) {
      z.rho.push_back(dot(residual.row(t), z.vectors.row(t), residual.cols()));
    }
    if (first_rho_.empty()) first_rho_ = z.rho;
    for (Index t = 0; t < residual.rows(); ++t) {
      const double error = z.rho[t] == 0 ? 0 : std::sqrt(z.rho[t] / first_rho_[t]);
      z.error = std::isfinite(error) ? std::max(z.error, error) : INFINITY;
    }
    return z;
  }

  // Mixed-precision iterative refinement: rounds in single precision, each from a residual in
  // double. The first measures how far rounding makes a round's own residual drift. A later one
  // whose drift cannot matter needs no pass to confirm it. Gives the error that it ends at.
  double refine_in_single_precision(const FeaturePasses<double>& exact, Matrix<double>& u,
                                    Matrix<double>& residual, double error, Stage& stage) {
    double drift = INFINITY;  // Relative to the error at the start of a round.
    for (bool gains = true; gains && error > tolerance && may_go_on();) {
      Matrix<double> next = u;
      Matrix<double> expected = residual;
      double reached = error;
      try {
        reached = conjugate_gradients(FeaturePasses<float>(training_, landmarks_, job_), next,
                                      expected, round_gain * error, stage);
      } catch (const std::invalid_argument&) {  // A kernel value is beyond single precision.
        break;
      }
      if (const double bound = reached + drift_margin * drift * error; bound <= tolerance) {
        u = std::move(next);
        return bound;
      }
      Matrix<double> next_residual = residual_at(exact, next);
      const double next_error = precondition(next_residual).error;
      if (!(next_error < error)) break;
      add_scaled(expected.data(), -1.0, next_residual.data(), expected.size());
      drift = precondition(expected).error / error;
      gains = next_error < error / 10;
      u = std::move(next);
      residual = std::move(next_residual);
      error = next_error;
    }
    return error;
  }

  // Updates u and its residual, and gives the error that it ends at.
  template <class T>
  double conjugate_gradients(const FeaturePasses<T>& passes, Matrix<double>& u,
                             Matrix<double>& residual, double goal, Stage& stage) {
    const Index m = landmarks_.size();
    constexpr bool single = sizeof(T) < sizeof(double);
    goal = std::max(goal, single ? 0.7 * tolerance : 0);
    Matrix<double> direction(u.rows(), m, 0.0);
    std::vector<double> previous_rho(u.rows());
    std::vector<double> errors;
    while (true) {
      const auto [z, rho, error] = precondition(residual);
      const bool stalled = single && errors.size() >= 6 && error > errors[errors.size() - 6] / 2;
      if (error <= goal || std::isinf(error) || stalled || !may_go_on()) return error;
      errors.push_back(error);
      budget_ -= single ? single_precision_cost : 1;
      stage.reach(std::log(error) / std::log(tolerance));
      for (Index t = 0; t < u.rows(); ++t) {
        scale(direction.row(t), previous_rho[t] > 0 ? rho[t] / previous_rho[t] : 0, m);
        add_scaled(direction.row(t), 1.0, z.row(t), m);
      }
      previous_rho = rho;
      Matrix<double> image = passes.run(direction, 0, centre_);
      add_scaled(image.data(), alpha_, direction.data(), image.size());
      for (Index t = 0; t < u.rows(); ++t) {
        if (!(rho[t] > 0)) continue;
        const double step = rho[t] / dot(direction.row(t), image.row(t), m);
        add_scaled(u.row(t), step, direction.row(t), m);
        add_scaled(residual.row(t), -step, image.row(t), m);
      }
    }
  }

  // It also finds the features' centre.
  Matrix<double> residual_at(const FeaturePasses<double>& passes, const Matrix<double>& u) {
    const Index m = landmarks_.size();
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
    solution.coefficients =
        Matrix<double>(product(u, landmarks_.whitening, job_).view().transposed());
    return solution;
  }

  const Training& training_;
  const Landmarks& landmarks_;
  const Targets& targets_;
  double alpha_;
  bool intercept_;
  const Job& job_;
  double weight_ = training_.subset.total_weight();
  std::vector<double> units_;
  std::vector<double> target_means_;  // These and the centre are zeros without an intercept.
  std::vector<double> centre_;
  std::optional<Ldlt<double>> preconditioner_;
  std::vector<double> first_rho_;
  double budget_ = 0;  // What is left, in iterations in double precision.
};

}  // namespace

std::optional<RidgeSolution> try_falkon(const Training& training, const Landmarks& landmarks,
                                        const Targets& targets, double alpha, bool intercept,
                                        const Job& job) {
  const double break_even = break_even_iterations(training, landmarks.size(), targets.count());
  const bool single = suits_single_precision(landmarks);
  const double expected =
      single ? refinement_cost + single_precision_cost * usual_iterations : usual_iterations;
  if (break_even < expected || alpha <= 0) return std::nullopt;
  return Falkon(training, landmarks, targets, alpha, intercept, job).run(2 * break_even, single);
}

}  // namespace dmx
