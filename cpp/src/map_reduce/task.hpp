// The map step of a blockwise fit: a request and a block of rows give a partial result. The name of
// an array in a partial result says how it is reduced:
//
//   sum_*, min_*, max_*  entry by entry
//   list_*               one below the other
//   drawn                the `keep` rows of least key
//
// Condensed rows are reduced class by class.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/checks.hpp"
#include "base/columns.hpp"
#include "base/weighted_subset.hpp"
#include "dmx/blocks.hpp"

namespace dmx::blocks {

/// Saved `partial_fit` streams hold this name.
constexpr std::string_view partial_kind = "answer";

inline Record empty_partial() {
  return {.kind = std::string(partial_kind)};
}

/// A request, and a block that has been checked and has rows.
struct MapTask : Block {
  const Record& request;
  const Job& job;
  const Context& context;

  bool has_weight() const {
    return sample_weight.empty() ||
           std::ranges::any_of(sample_weight, [](double weight) { return weight != 0; });
  }

  /// Its rows of positive weight, after checking the table.
  WeightedSubset subset() const {
    check_table("X", X, job);
    return has_weight() ? WeightedSubset::of(X.rows(), sample_weight) : WeightedSubset();
  }
};

inline Matrix<double> stacked(ConstView<double> top, ConstView<double> bottom) {
  Matrix<double> both(top.rows + bottom.rows, top.rows > 0 ? top.cols : bottom.cols);
  for (Index i = 0; i < top.rows; ++i) read_row(top, i, both.row(i));
  for (Index i = 0; i < bottom.rows; ++i) read_row(bottom, i, both.row(top.rows + i));
  return both;
}

inline std::vector<double> values_in(const Record& record, std::string_view name) {
  const auto values = record.vector<double>(name);
  return {values.begin(), values.end()};
}

}  // namespace dmx::blocks
