// What blocks can be asked. The name of an array in an answer says how it merges:
//
//   sum_*, min_*, max_*  entry by entry
//   list_*               one below the other
//   drawn                the `keep` rows of least key
//
// Condensed rows merge by their classes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/columns.hpp"
#include "dmx/blocks.hpp"
#include "exact/condensed.hpp"

namespace dmx::blocks {

constexpr std::string_view answer_kind = "answer";

inline Record empty_answer() {
  return {.kind = std::string(answer_kind)};
}

/// A block that has been checked, and has rows.
struct Respondent : Block {
  const Record& question;
  const Job& job;
  const Context& context;

  bool has_weight() const;
  /// Its rows of positive weight, after checking the table.
  WeightedSubset subset() const;
};

Record answer_condense(const Respondent& block);
Record answer_deviations(const Respondent& block);
Record answer_draw(const Respondent& block);
Record answer_features(const Respondent& block);
Record answer_left_out(const Respondent& block);
Record answer_assign(const Respondent& block);
Record answer_columns(const Respondent& block);
Record answer_ranks(const Respondent& block);

enum class Side : std::uint8_t { none, targets, labels };

/// The rows, by class if they have labels.
CondensedGroups ask_condensed(const Ask& ask, Side side, bool with_triangle, Weights refused);

/// What a fit first needs to know of all rows.
struct Survey {
  Index rows = 0;  ///< Of positive weight.
  Index all_rows = 0;
  ColumnMoments moments;  ///< The absolute deviations are not measured, and repeat the others.
  double weight = 0;
  Classes classes;
  std::vector<double> target_means;
  /// For each block by its number: the rows before it, and those of them that have weight.
  Matrix<Index> firsts;

  static Survey of(const Ask& ask, Side side, Weights refused, const Job& job);

  Index cols() const { return std::ssize(moments.mean); }
  /// A question that draws so many rows.
  Record drawing(std::string kind, Index count, std::uint64_t seed) const;
};

/// Adds the rows that a `drawing` question wants, by these chances for the rows of the subset.
void add_draw(const Respondent& block, const WeightedSubset& subset, Weights chances,
              Record& answer);

struct Drawn {
  Matrix<double> rows;
  std::vector<double> keys;
  std::vector<double> chances;
  std::vector<double> weights;
  std::vector<Index> positions;  ///< Among all rows.

  static Drawn in(const Record& answer);

  Index size() const { return rows.rows(); }
  /// The weights that they stand for, if they were drawn from more.
  std::vector<double> stand_ins() const;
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
