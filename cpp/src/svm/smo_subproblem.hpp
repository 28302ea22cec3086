// The inner level of SMO (Platt, 1998): solves the dual over one working set, with all other
// multipliers fixed, by analytic steps on two at a time. Each pair comes from second-order
// working-set selection (Fan, Chen and Lin, 2005), as in LIBSVM.
#pragma once

#include <functional>
#include <span>

#include "svm/problem.hpp"

namespace dmx::svm {

constexpr Index max_working_set = 4096;

struct WorkingSet {
  RowList variables;                  ///< Positions in the problem.
  std::span<const double> residuals;  ///< One for each of those.
  KktViolation violation;
};

/// The kernel between one member of the set and all of them, padded with zeros to whole vectors.
template <class T>
using RowOfSet = std::function<const T*(Index member)>;

/// Moves the set's part of `beta` until its KKT gap is below `target_gap`, and gives the number of
/// iterations.
template <class T>
Index solve_subproblem(const Problem& problem, const WorkingSet& set, const RowOfSet<T>& row_of,
                       double target_gap, Index max_steps, std::span<double> beta);

}  // namespace dmx::svm
