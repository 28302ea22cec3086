// Products with a problem's kernel matrix, in double precision.
#pragma once

#include <span>
#include <vector>

#include "kernels/kernel_rows.hpp"
#include "svm/problem.hpp"

namespace dmx::svm {

/// With `has_primal`, a linear kernel goes through the primal weight vector w = X' beta, in time
/// that is linear in the rows.
class ExactKernel {
 public:
  ExactKernel(const Problem& problem, bool has_primal, const Job& job);

  bool has_primal() const { return !scratch_.empty(); }

  /// K(targets, sources) times `weights`. Both lists hold positions in the problem.
  std::vector<double> product(RowList targets, RowList sources, std::span<const double> weights);
  /// K, or some of its rows, times a vector that may be mostly zeros.
  std::vector<double> product(RowList targets, std::span<const double> weights);
  std::vector<double> product(std::span<const double> weights) {
    return product(sequence(problem_.size()), weights);
  }

  /// weights' K weights, from the rows themselves.
  double quadratic_form(std::span<const double> weights) const;

  /// The residuals that some rows have at other multipliers, for the work of those that differ.
  std::vector<double> residuals_at(RowList targets, const Iterate& from,
                                   std::span<const double> beta);
  /// Moves an iterate to other multipliers in that way.
  void move(Iterate& iterate, std::span<const double> beta);

  /// These need `has_primal`. X is the prepared rows: they give X' weights and X(targets) w.
  std::vector<double> primal_weights(std::span<const double> weights) const;
  std::vector<double> scores(RowList targets, std::span<const double> w) const;
  const KernelRows<double>& rows() const { return rows_; }

 private:
  void add_rows(RowList sources, std::span<const double> weights, std::vector<double>& w) const;

  const Problem& problem_;
  const Job& job_;
  KernelRows<double> rows_;
  std::vector<double> scratch_;  // A primal weight vector, all zeros between calls.
};

}  // namespace dmx::svm
