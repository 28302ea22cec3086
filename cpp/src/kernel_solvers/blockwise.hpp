// What the blockwise Nystroem fits share: choosing landmarks, and summing the normal equations.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernel_solvers/feature_sums.hpp"
#include "map_reduce/draw.hpp"
#include "map_reduce/survey.hpp"

namespace dmx::blocks {

/// Each column's mean absolute deviation, which sets the default gamma of some kernels.
Record map_absolute_deviations(const MapTask& task);

/// Draws among the rows that lie outside the span of the request's landmarks.
Record map_draw_outside_span(const MapTask& task);

/// A block's `FeatureSums` on the request's landmarks, and their sum over all blocks.
Record map_feature_sums(const MapTask& task, const WeightedSubset& subset, const Targets& targets);
FeatureSums reduce_feature_sums(const MapReduce& map_reduce, const Landmarks& landmarks,
                                Record request, const Job& job);

/// Puts the landmarks into a request, without their whitening, and reads them back.
void add_landmarks(const Landmarks& landmarks, Record& request);
Landmarks landmarks_in(const MapTask& task);

/// Refuses an exact fit and a precomputed kernel, which need all rows in one place.
Index checked_rank(std::optional<Index> rank, const Kernel& kernel);

/// Chooses landmarks, and holds the rows that they view.
class LandmarkChooser {
 public:
  LandmarkChooser(const MapReduce& map_reduce, Survey& survey, const Job& job)
      : map_reduce_(map_reduce), survey_(survey), job_(job) {}

  Landmarks choose(const Kernel& given, SpaceOptions options, Index rank, std::uint64_t seed,
                   Index outputs);

  /// In the order of the table, as `sort_landmarks` gives them.
  std::vector<Index> sorted(const Landmarks& landmarks, Matrix<double>& coefficients) const {
    return sort_landmarks(landmarks, coefficients, [&](Index row) { return positions_[row]; });
  }

  Record with_support(Record record, RowList terms) const {
    record.set("support", Array::of(pick(positions_, terms)));
    return record;
  }

 private:
  void measure_absolute_deviations();
  Training beside(const Landmarks& known, const Drawn& drawn);

  const MapReduce& map_reduce_;
  Survey& survey_;
  const Job& job_;
  Matrix<double> rows_;
  std::vector<Index> positions_;
};

}  // namespace dmx::blocks
