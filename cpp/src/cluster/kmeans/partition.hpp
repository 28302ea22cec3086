// What k-means works on, and what a run of it gives.
#pragma once

#include <vector>

#include "dmx/context.hpp"
#include "neighbors/points.hpp"

namespace dmx::cluster {

struct Problem {
  Points points;
  std::vector<double> weights;  ///< All positive, or none if all are 1.
  Index bounds_per_point;       ///< The most that memory allows.

  Index size() const { return points.size(); }
  double weight(Index i) const { return weights.empty() ? 1 : weights[i]; }

  /// The nanoseconds, roughly, that screening one point against `centres` takes.
  double screen_cost(Index centres) const {
    const auto entries = static_cast<double>(row_cost(points.table()));
    return 10 + static_cast<double>(centres + 4) * (entries + 6) / (points.is_sparse() ? 10 : 30);
  }
};

/// Work of so many nanoseconds.
inline Work lasting(double nanoseconds) {
  return Work(nanoseconds, 30);
}

struct Partition {
  Matrix<double> centres;
  std::vector<int> labels;
  std::vector<double> errors = {};  ///< Each point's weight times its squared distance.
  double inertia = 0;               ///< Their sum. Both are in the frame.
  Index iterations = 0;
  Termination termination = Termination::converged;
};

}  // namespace dmx::cluster
