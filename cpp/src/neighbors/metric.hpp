// Distances between dense rows in double precision, by differences.
#pragma once

#include <span>

#include "dmx/prototypes.hpp"
#include "linalg/product.hpp"
#include "neighbors/frame.hpp"

namespace dmx {

/// A metric that is not precomputed, with the step that prepares its rows. Rows for the cosine get
/// length 1, and then their distance is half their squared Euclidean one.
class MetricSpace {
 public:
  /// About the rows of X. `centre` and `scale` standardise them, or are empty.
  MetricSpace(Metric metric, const Table& X, std::span<const double> centre,
              std::span<const double> scale, const Job& job);

  Matrix<double> prepare(const Table& X, Range rows, const Job& job) const;

  /// What a distance of 1 between prepared rows is in the user's terms.
  double unit() const { return metric_ == Metric::cosine ? 1 : frame_.unit; }

 private:
  Metric metric_;
  Frame frame_;
};

inline Pairing pairing_of(Metric metric) {
  return metric == Metric::manhattan ? Pairing::absolute_difference : Pairing::squared_difference;
}

/// Turns sums of the metric's pairing into distances.
void finish_distances(Metric metric, double* sums, Index count);

/// Prepared rows, packed to be the columns of distance matrices.
class DistanceColumns {
 public:
  DistanceColumns(Metric metric, ConstView<double> rows)
      : metric_(metric), packed_(rows.transposed()) {}

  /// The distances from `rows` to the columns from `first` on, a multiple of `block_cols`.
  void measure(ConstView<double> rows, Index first, MatrixView<double> out) const;

 private:
  Metric metric_;
  Packed<double> packed_;
};

}  // namespace dmx
