// The inner level of SMO: steps on two multipliers at a time, within a working set.
#pragma once

#include <functional>
#include <span>

#include "svm/problem.hpp"

namespace dmx::svm {

constexpr Index largest_working_set = 4096;

struct WorkingSet {
  RowList variables;                  ///< Positions in the problem.
  std::span<const double> residuals;  ///< One for each of those.
  Extremes extremes;
};

/// The kernel between one member of the set and all of them, padded with zeros to whole vectors.
template <class T>
using RowOfSet = std::function<const T*(Index member)>;

/// Moves the set's part of `beta` until its gap is below `aim`, and gives the number of steps. Each
/// pair is chosen by second-order gain (Fan, Chen and Lin, JMLR 6, 2005).
template <class T>
Index take_pair_steps(const Problem& problem, const WorkingSet& set, const RowOfSet<T>& row_of,
                      double aim, Index max_steps, std::span<double> beta);

}  // namespace dmx::svm
