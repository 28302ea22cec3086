// Ridge regression on Nystroem features, by its normal equations (the subset of regressors; Smola
// and Schoelkopf, 2000): (G + alpha I) u = B, with G = F' W F and B = F' W Y, both centred if there
// is an intercept.
//
// Penalising the coefficients of all rows means the kernel K W K. Within the landmarks' span that
// has the features R f, where R' R is the uncentred G.
#pragma once

#include <span>
#include <vector>

#include "kernel_solvers/feature_sums.hpp"
#include "kernel_solvers/landmark_tiles.hpp"
#include "kernel_solvers/ridge_system.hpp"

namespace dmx {

/// k(x, landmarks) `map` - `shift` gives a row's transformed features, and then its fitted targets.
struct Readout {
  Matrix<double> map;
  std::vector<double> shift;
  double intercept_leverage;

  /// Visits those values for each strip of rows.
  void for_each_strip(const LandmarkTiles& tiles, const Selection& rows, Blocks parts,
                      const Job& job, const std::function<void(const Strip&)>& visit) const;

  /// A row's leave-one-out residual is its residual over this. `leverage` is its features' part.
  double one_minus_leverage(double weight, double leverage) const {
    return std::max(1 - weight * (leverage + intercept_leverage), 1e-12);
  }
};

/// A fit, and what gives any row's leave-one-out residuals.
struct NystroemFit {
  RidgeSolution solution;    ///< Without residuals.
  Matrix<double> explained;  ///< The weighted products of the shifted targets with their fits.
  Readout readout;           ///< Its features' squares add up to their leverage.
};

/// The leave-one-out residuals of some rows of a subset. The tiles have the readout's map.
Matrix<double> loo_residuals_of(const Readout& readout, const LandmarkTiles& tiles, const Table& X,
                                const WeightedSubset& subset, const Targets& targets, Range some,
                                const Job& job);

/// The landmarks must outlive it.
class NystroemSystem {
 public:
  NystroemSystem(const Landmarks& landmarks, FeatureSums sums, std::vector<double> shift,
                 KernelForm form, const Job& job);
  NystroemSystem(const Landmarks& landmarks, const Table& X, const WeightedSubset& subset,
                 const Targets& targets, KernelForm form, const Job& job)
      : NystroemSystem(landmarks, FeatureSums::of(landmarks, X, subset, targets, job),
                       targets.shift, form, job) {}

  const Symmetric<double>& matrix() const { return matrix_; }
  const Matrix<double>& right_hand_side() const { return rhs_; }
  /// That of the n x n low-rank kernel matrix.
  double trace() const { return trace_; }

  /// Takes an alpha >= 0 for each target.
  RidgeSolution solve(std::span<const double> alphas, const Job& job) const;
  /// Raises an alpha that would be lost in rounding.
  NystroemFit solve_with_loo(double alpha, const Job& job) const;

  /// With the features times `transform`. `solutions` may have several sets of targets side by
  /// side.
  Readout readout(ConstView<double> transform, ConstView<double> solutions, const Job& job) const;

 private:
  Symmetric<double> floored(Symmetric<double> products) const;
  void take(const FeatureSums& sums);
  void centre(const FeatureSums& sums);
  void square_kernel(const Symmetric<double>& products, const Job& job);
  RidgeSolution expand(const Matrix<double>& u, const Job& job) const;

  const Landmarks& landmarks_;
  Matrix<double> map_;  // From kernel values to features.
  Symmetric<double> matrix_;
  Matrix<double> rhs_;
  Matrix<double> centre_;             // A row. It and the means are zeros without an intercept.
  std::vector<double> target_means_;  // Less their shift.
  std::vector<double> shift_;
  double weight_;
  double trace_ = 0;
  bool intercept_;
};

}  // namespace dmx
