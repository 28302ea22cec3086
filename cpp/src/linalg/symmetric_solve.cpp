#include "linalg/symmetric_solve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "linalg/ldlt.hpp"
#include "linalg/pivoted_ldlt.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr double infinity = std::numeric_limits<double>::infinity();

// An answer is taken without trying the next route when its error is below this.
constexpr double acceptable = 1e-8;

std::vector<double> column_norms(const Matrix<double>& values) {
  std::vector<double> norms = column_squares(values);
  for (double& norm : norms) norm = std::sqrt(norm);
  return norms;
}

struct Attempt {
  SymmetricSolution solution = {.x = {}, .residual = infinity};
  double noise = 0;  // The size of the rounding in A x, on the scale of the residual.

  double error() const { return solution.residual + noise; }
};

// The columns of B are scaled to at most 1, which keeps every square and float within range.
class System {
 public:
  explicit System(Matrix<double> b) : b_(std::move(b)), scales_(b_.cols()) {
    for (Index j = 0; j < b_.cols(); ++j) {
      double largest = std::numeric_limits<double>::min();
      for (Index i = 0; i < b_.rows(); ++i) largest = std::max(largest, std::abs(b_(i, j)));
      scales_[j] = std::ldexp(1.0, std::ilogb(largest));
      for (Index i = 0; i < b_.rows(); ++i) b_(i, j) /= scales_[j];
    }
    norms_ = column_norms(b_);
  }

  const Matrix<double>& b() const { return b_; }

  Attempt check(const Symmetric<double>& a, Matrix<double> x, Matrix<double>& residual,
                const Job& job) const {
    residual = b_;
    add_scaled(residual.data(), -1.0, a.multiply(x, job).data(), residual.size());
    const double noise = epsilon * a.largest_diagonal() * relative(x);
    return {{std::move(x), relative(residual)}, noise};
  }

  SymmetricSolution unscale(SymmetricSolution solution) const {
    for (Index i = 0; i < b_.rows(); ++i) {
      for (Index j = 0; j < b_.cols(); ++j) solution.x(i, j) *= scales_[j];
    }
    return solution;
  }

 private:
  double relative(const Matrix<double>& values) const {
    const std::vector<double> norms = column_norms(values);
    double largest = 0;
    for (Index j = 0; j < values.cols(); ++j) {
      if (std::isnan(norms[j])) return infinity;
      if (norms_[j] > 0) largest = std::max(largest, norms[j] / norms_[j]);
    }
    return largest;
  }

  Matrix<double> b_;
  std::vector<double> scales_;
  std::vector<double> norms_;
};

// Factors in precision T, then corrects with residuals in double for as long as they shrink fast.
template <class T>
Attempt factor_and_refine(const Symmetric<double>& a, const System& system, const Job& job) {
  const double largest = a.largest_diagonal();
  if (!std::isnormal(largest)) return {};
  const double factor = std::ldexp(1.0, -std::ilogb(largest));
  const auto ldlt = Ldlt<T>::factor(Symmetric<T>::scaled(a, factor, job), job);
  if (!ldlt) return {};

  Attempt best;
  Matrix<double> x(a.size(), system.b().cols(), 0.0);
  Matrix<double> residual = system.b();
  for (bool improving = true; improving;) {
    Matrix<T> correction(residual.view());
    ldlt->solve(correction, job);
    for (Index i = 0; i < x.size(); ++i) x.data()[i] += factor * correction.data()[i];
    Attempt next = system.check(a, x, residual, job);
    improving = next.solution.residual < best.solution.residual / 4 &&
                next.solution.residual > 16 * (next.noise + epsilon);
    if (next.solution.residual < best.solution.residual) best = std::move(next);
  }
  return best;
}

// Single precision halves the time of the factorisation, and each correction costs a pass over A.
bool single_precision_pays(Index size, Index columns) {
  // Estimates, in rows, of where the two break even.
  constexpr Index least_rows = 1000;
  constexpr Index rows_a_column = 100;
  return size >= least_rows + rows_a_column * columns;
}

// Whether a residual is as small as a factorisation in double would leave it.
bool reached_double_precision(const Attempt& attempt, Index size) {
  const double reach = std::sqrt(static_cast<double>(size)) * (attempt.noise + epsilon);
  return attempt.solution.residual <= std::min(4 * reach, acceptable);
}

}  // namespace

SymmetricSolution solve_symmetric(const std::function<Symmetric<double>()>& build,
                                  const Matrix<double>& b, const Job& job) {
  const System system(b);
  Symmetric<double> a = build();
  const Index n = a.size();

  if (single_precision_pays(n, b.cols())) {
    Attempt quick = factor_and_refine<float>(a, system, job);
    if (reached_double_precision(quick, n)) return system.unscale(std::move(quick.solution));
  }
  Attempt best = factor_and_refine<double>(a, system, job);

  // The usual tolerance tells rank from rounding. The tight one reaches further into a spectrum
  // that falls smoothly through it, as a Gaussian kernel's does.
  for (const double ulps : {static_cast<double>(n), 2.0}) {
    if (best.error() <= acceptable) break;
    const double tolerance = ulps * epsilon * a.largest_diagonal();
    Matrix<double> x;
    bool singular = false;
    {
      const PivotedLdlt factors(std::move(a), tolerance, job);
      x = factors.solve(system.b(), job);
      singular = factors.rank() < n;
    }
    a = build();
    Matrix<double> residual;
    Attempt next = system.check(a, std::move(x), residual, job);
    next.solution.singular = singular;
    if (next.error() < 0.99 * best.error() || best.solution.x.size() == 0) best = std::move(next);
    if (!singular) break;
  }
  return system.unscale(std::move(best.solution));
}

}  // namespace dmx
