// Weighted rows, centred on the means of their groups and scaled to keep their squares in range.
#pragma once

#include <span>
#include <vector>

#include "exact/weighted_rows.hpp"
#include "linalg/row_stream.hpp"

namespace dmx {

/// Entry (i, j) is ((x scales[j] - centres(group of i, j)) factors[j]) sqrt(weight of i), and then
/// times its group's factor. Scales are powers of two.
struct CentredRows {
  const WeightedRows& rows;
  std::span<const int> groups;  ///< One for each row that has weight. None means a single group.
  std::vector<double> scales;
  Matrix<double> centres;  ///< A row for each group, and with `centre_errors` a double-double.
  Matrix<double> centre_errors;
  std::vector<double> factors;
  std::vector<double> group_factors = {};
  bool are_offsets = false;  ///< Whether the rows hold x scales[j] - centre already.

  int group(Index i) const { return groups.empty() ? 0 : groups[i]; }
  ConstView<double> read(Range some, Range cols, Matrix<double>& scratch) const;

  /// This object must outlive these. The second is the transposed matrix.
  RowStream by_rows() const;
  RowStream by_columns() const;
};

struct GroupMoments {
  CentredRows centred;  ///< With factors of 1.
  std::vector<double> weights;
  Matrix<double>
      squares;  ///< Weighted, about the centres, and in their units. Exactly 0 if constant.

  /// Every group must have a row. Refuses values that are not finite, as those of table `name`.
  static GroupMoments of(std::string_view name, const WeightedRows& rows,
                         std::span<const int> groups, Index group_count, const Job& job);

  /// Moves the centres to zero.
  void uncentre();
};

}  // namespace dmx
