// The points that the search for flats works on.
#pragma once

#include <optional>
#include <vector>

#include "base/random.hpp"
#include "models/flat.hpp"

namespace dmx::cluster {

/// Repeated rows would pass for more evidence than they are, so each is kept once.
struct DistinctSample {
  Matrix<double> points;  ///< In random order.
  std::vector<Index> repeats;

  static DistinctSample draw(Cloud cloud, Index size, Random& random);
};

/// Rounding puts many points exactly on a plane for each value of a column. This spreads such a
/// column's values over their step again. There is no result if no column needs it.
std::optional<Matrix<double>> undo_rounding(Cloud points, Index least_rows, Random& random);

}  // namespace dmx::cluster
