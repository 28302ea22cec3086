// Exact kernel ridge regression with a linear kernel, in its primal form: (F' F + alpha I) u = F'
// y, where F has the centred, weighted rows' coordinates in their own span (row_space.hpp). It
// needs no n x n matrix, and keeps the digits of every column.
//
// Penalising the dual coefficients takes the features F R', where R' R is the uncentred F' F.
#pragma once

#include <vector>

#include "kernel_solvers/ridge_system.hpp"
#include "linalg/normal_factor.hpp"

namespace dmx {

class ColumnRidge {
 public:
  /// Whether the kernel is linear and the rows so many that this form is the quicker.
  static bool is_quicker(const Training& training);
  /// Whether it is that, or the only one that keeps its digits at this alpha.
  static bool suits(const Training& training, double alpha, KernelForm form, const Job& job);
  static void require_memory(const Training& training, Index targets, const Job& job);

  /// `targets` has a row for each row of the subset.
  ColumnRidge(const Training& training, ConstView<double> targets, KernelForm form, const Job& job);

  /// The mean of the weighted kernel matrix's diagonal.
  double magnitude() const { return magnitude_; }

  /// As `solve_ridge` and `solve_ridge_with_loo`, with the primal weights.
  RidgeSolution solve(double alpha, const Job& job) const;
  RidgeSolution solve_with_loo(double alpha, const Groups& groups, const Job& job) const;

 private:
  Matrix<double> weighted(ConstView<double> rows, std::span<const double> centre) const;
  void find_features(ConstView<double> rows, const Job& job);
  void drop_large_constants();
  NormalFactor factor(double alpha, const Job& job) const;
  RidgeSolution expand(const NormalFactor& factors, double alpha, const Job& job) const;

  KernelForm form_;
  std::vector<double> roots_;  // Of the weights.
  double weight_;
  std::vector<double> means_;  // These two are zeros without an intercept.
  std::vector<double> target_means_;
  Matrix<double> targets_;  // Centred and weighted, as the features are.
  Matrix<double> features_;
  Matrix<double> to_weights_;  // From u. Empty if the features are the columns.
  Matrix<double> to_duals_;    // From u, if the dual coefficients are penalised.
  Symmetric<double> gram_;
  double magnitude_ = 0;
};

}  // namespace dmx
