// The primal and dual forms of ridge regression. Each computes its Gram matrix once, for any alpha.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "linear_model/problem.hpp"

namespace dmx::linear_model {

/// Above this condition number, a solution gets iterative refinement.
constexpr double refinement_condition = 1e3;

class System {
 public:
  /// The problem's table, y and weights must outlive these.
  static std::unique_ptr<System> primal(const Problem& problem, const Job& job);
  /// No alpha may be above `largest_alpha`.
  static std::unique_ptr<System> dual(const Problem& problem, double largest_alpha, const Job& job);

  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  virtual Solution solve(double alpha, std::span<const Index> targets, const Job& job) const = 0;
  /// Adds the LOO errors of all targets to `out`, except the suspect ones, which it returns. Each
  /// alpha is positive.
  virtual std::vector<SuspectLoo> leave_one_out(std::span<const double> alphas,
                                                const LooErrors& out, const Job& job) const = 0;
};

}  // namespace dmx::linear_model
