// Ridge regression on the features of a basis: (G + alpha I) u = B, with G and B their products
// among themselves and with the targets, about their means if there is an intercept.
//
// Penalising the coefficients of all rows means the kernel K W K. Within the span that has the
// features R f, where R' R is the products about zero.
#pragma once

#include <span>
#include <vector>

#include "kernel_solvers/feature_sums.hpp"
#include "kernel_solvers/landmark_tiles.hpp"
#include "kernel_solvers/ridge_system.hpp"

namespace dmx {

/// k(x, basis) `map` - `shift` gives a row's features in some frame, and then its fitted targets.
struct Readout {
  Matrix<double> map;
  std::vector<double> shift;
  double least_leverage;  ///< That of the intercept.

  /// Visits those values for each strip of rows.
  void for_each_strip(const BasisTiles& tiles, const Selection& rows, Blocks parts, const Job& job,
                      const std::function<void(const Strip&)>& visit) const;

  /// Leaving a row out divides its residual by this, given its features' part of its leverage.
  double share_left(double weight, double leverage) const {
    return std::max(1 - weight * (leverage + least_leverage), 1e-12);
  }
};

/// A fit, and what gives any row's leave-one-out residuals.
struct ReducedFit {
  RidgeSolution solution;    ///< Without residuals.
  Matrix<double> explained;  ///< The weighted products of the shifted targets with their fits.
  Readout readout;           ///< In its frame, the features' squares add up to their leverage.
};

/// For some rows of a subset. The tiles have the readout's map.
Matrix<double> left_out_residuals(const Readout& readout, const BasisTiles& tiles, const Table& X,
                                  const WeightedSubset& subset, const Targets& targets, Range some,
                                  const Job& job);

class ReducedSystem {
 public:
  ReducedSystem(const Basis& basis, FeatureSums sums, std::vector<double> shift, KernelForm form,
                const Job& job);
  ReducedSystem(const Basis& basis, const Table& X, const WeightedSubset& subset,
                const Targets& targets, KernelForm form, const Job& job)
      : ReducedSystem(basis, FeatureSums::of(basis, X, subset, targets, job), targets.shift, form,
                      job) {}

  const Symmetric<double>& matrix() const { return matrix_; }
  const Matrix<double>& right_side() const { return right_; }
  /// That of the n x n matrix which this stands for.
  double trace() const { return trace_; }

  /// Takes an alpha >= 0 for each target.
  RidgeSolution solve(std::span<const double> alphas, const Job& job) const;
  /// Raises an alpha that would be lost in rounding.
  ReducedFit solve_for_left_out(double alpha, const Job& job) const;

  /// With the features times `frame`. `solutions` may have several sets of targets side by side.
  Readout readout(ConstView<double> frame, ConstView<double> solutions, const Job& job) const;

 private:
  void mix(const Symmetric<double>& products, const Job& job);
  RidgeSolution expand(const Matrix<double>& u, const Job& job) const;

  Matrix<double> map_;  // From kernel values to features.
  Symmetric<double> matrix_;
  Matrix<double> right_;
  Matrix<double> centre_;             // A row. It and the means are zeros without an intercept.
  std::vector<double> target_means_;  // Less their shift.
  std::vector<double> shift_;
  double weight_;
  double trace_ = 0;
  bool intercept_;
};

}  // namespace dmx
