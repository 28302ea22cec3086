// Weighted draws of rows across blocks, by priority sampling: see base/priority_draw.hpp.
#pragma once

#include <vector>

#include "map_reduce/task.hpp"

namespace dmx::blocks {

/// Draws rows by their weights.
Record map_draw(const MapTask& task);

/// Adds the rows that a `Survey::draw_request` wants, by these chances for the rows of the subset.
void add_draw(const MapTask& task, const WeightedSubset& subset, Weights chances, Record& partial);

/// The reduce step: of the stacked draws in a partial result, keeps the rows of least key.
void trim_draw(Record& partial);

struct Drawn {
  Matrix<double> rows;
  std::vector<double> keys;
  std::vector<double> chances;
  std::vector<double> weights;
  std::vector<Index> positions;  ///< Among all rows.

  static Drawn in(const Record& partial);

  Index size() const { return rows.rows(); }
  /// The weights that they stand for, if they were drawn from more.
  std::vector<double> sampling_weights() const;
};

}  // namespace dmx::blocks
