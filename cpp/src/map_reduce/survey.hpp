// Condensing blocks to sufficient statistics: the only pass of a linear fit, and the first of
// others.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "exact/condensed.hpp"
#include "map_reduce/task.hpp"

namespace dmx::blocks {

Record map_condense(const MapTask& task);

/// What a fit reads beside X.
enum class Response : std::uint8_t { none, targets, labels };

/// All rows, by class if they have labels. `refused` is the options' weights, which must be empty.
CondensedGroups condense_blocks(const MapReduce& map_reduce, Response response, bool with_triangle,
                                Weights refused);

/// What a fit first needs to know of all rows.
struct Survey {
  Index rows = 0;  ///< Of positive weight.
  Index all_rows = 0;
  /// The mean absolute deviations are not measured, and repeat the standard deviations.
  ColumnMoments moments;
  double weight = 0;
  Classes classes;
  std::vector<double> target_means;
  /// For each block by its number: the rows before it, and those of them that have weight.
  Matrix<Index> firsts;

  static Survey of(const MapReduce& map_reduce, Response response, Weights refused, const Job& job);

  Index cols() const { return std::ssize(moments.mean); }
  /// A request that draws so many rows.
  Record draw_request(std::string kind, Index count, std::uint64_t seed) const;
};

}  // namespace dmx::blocks
