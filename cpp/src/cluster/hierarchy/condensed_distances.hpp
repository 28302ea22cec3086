// The distances between all pairs of rows.
#pragma once

#include <span>
#include <vector>

#include "base/job.hpp"
#include "dmx/prototypes.hpp"

namespace dmx::cluster {

struct Triangle {
  /// `rows[i][j]` is the distance for j above i.
  std::vector<double*> rows;
  Matrix<double> storage;

  static double bytes(Index size) {
    return 4 * static_cast<double>(size) * static_cast<double>(size);
  }

  static Triangle of_points(const Matrix<double>& points, Metric metric, const Job& job);
  /// Requires a square, symmetric table with no distance on its diagonal.
  static Triangle of_square(const Table& distances, const Job& job);
  static Triangle of_pairs(std::span<const double> distances, Index size, const Job& job);

  Index size() const { return std::ssize(rows); }
  double& operator()(Index i, Index j) const { return i < j ? rows[i][j] : rows[j][i]; }

  /// Requires that none is negative, and divides all by a power of two near the largest, which it
  /// gives. Their squares and sums then neither overflow nor vanish.
  double normalise(const Job& job);
};

}  // namespace dmx::cluster
