// The normal equations of the columns about their means, each scaled to a length near 1.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "exact/centred_rows.hpp"
#include "exact/rounding.hpp"
#include "linalg/normal_factor.hpp"
#include "linear_model/residuals.hpp"
#include "linear_model/system.hpp"

namespace dmx::linear_model {

class PrimalSystem final : public System {
 public:
  PrimalSystem(const Problem& problem, const Job& job);

  Solution solve(double alpha, std::span<const Index> targets, const Job& job) const override;
  std::vector<Doubt> leave_one_out(std::span<const double> alphas, const LeftOut& out,
                                   const Job& job) const override;

 private:
  // Column j, of the table and then of y, is taken times 2^exponents[j].
  struct Scaling {
    std::vector<int> exponents;
    Frame frame;
    std::vector<double> means;  // What is left of them in the frame.
  };
  struct Factored : Scaling {
    std::vector<double> penalties;  // Their roots. A constant column gets one, to stay at zero.
    std::vector<Index> constant;
    std::vector<double> noise;
    NormalFactor factor;
  };
  struct Solved {
    Matrix<DoubleDouble> planes;  // As `Residuals` takes them.
    std::vector<double> squares;
    bool refined = false;
  };

  double length(Index j) const;
  int size(Index j) const { return size_of(length(j), scatter_.scale(j)); }
  Scaling scaled(std::vector<int> table_exponents) const;
  double entry(const Scaling& scaling, Index i, Index j) const;
  Symmetric<double> gram(const Scaling& scaling) const;
  Matrix<double> moments(const Scaling& scaling, std::span<const Index> targets) const;
  CentredRows centred(const Scaling& scaling) const;

  Factored factored(double alpha, const Job& job) const;
  Matrix<double> table_triangle(const Scaling& scaling, const Job& job) const;
  Matrix<double> triangle(const Factored& system, const Job& job) const;
  Solved first_solution(const Factored& system, std::span<const Index> targets,
                        const Job& job) const;
  bool needs_refining(const Factored& system, std::span<const Index> targets,
                      const Solved& solved) const;
  void refine(const Factored& system, std::span<const Index> targets, Solved& solved,
              const Job& job) const;
  void shorten(const Factored& system, Solved& solved, const Job& job) const;
  void add_uncertainty(const Factored& system, std::span<const Index> targets, const Solved& solved,
                       Solution& solution) const;
  bool intercept_is_collinear(const Factored& system) const;

  // Adds the leverages of a block of rows without their means' part, with a row for each alpha.
  using Leverages = std::function<void(const Packed<double>& transposed, MatrixView<double> out)>;
  // `planes` has the targets of each alpha side by side.
  void score(const Scaling& scaling, std::span<const Index> alphas, ConstView<double> planes,
             const Leverages& leverages, const LeftOut& out, std::vector<Doubt>& doubts,
             const Job& job) const;

  Problem problem_;
  Index d_;
  Scatter scatter_;
  ColumnRounding rounding_;
  std::vector<bool> level_;          // Whether the intercept stands in for a column.
  mutable Matrix<double> triangle_;  // The R of the table, once an alpha has needed it.
};

}  // namespace dmx::linear_model
