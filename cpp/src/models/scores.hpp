// From a classifier's scores to its answers. Two classes have one score, the second's less the
// first's.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/job.hpp"
#include "dmx/types.hpp"

namespace dmx {

/// Adds an offset to each column, and refuses a score that is not finite. The scores are of X's
/// rows from `first_row` on.
void add_offsets(Matrix<double>& scores, std::span<const double> offsets, Index first_row = 0);

/// values weights + offsets.
Matrix<double> affine_scores(ConstView<double> values, ConstView<double> weights,
                             std::span<const double> offsets, const Job& job);

/// The label with the best score in each row. The first wins a tie.
std::vector<int> best_labels(const Matrix<double>& scores, std::span<const int> labels);

/// Log probabilities from logits.
Matrix<double> log_softmax(const Matrix<double>& scores);

/// With a function taken of each value.
template <class Function>
Matrix<double> transformed(Matrix<double> values, Function function) {
  std::transform(values.data(), values.data() + values.size(), values.data(), function);
  return values;
}

}  // namespace dmx
