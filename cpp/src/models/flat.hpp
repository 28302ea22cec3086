// Flats (affine subspaces), and how rows are measured against them.
#pragma once

#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "base/rows.hpp"
#include "dmx/record.hpp"
#include "neighbors/frame.hpp"

namespace dmx {

/// Points with a column each, so that one vector instruction serves several of them.
using Cloud = ConstView<double>;

/// Writes the points of some rows of a table, which are (x - origin) factors.
void load_cloud(const Table& X, Range rows, std::span<const double> origin,
                std::span<const double> factors, MatrixView<double> cloud);

/// Blocks of points that stay in cache.
Blocks cloud_blocks(Index points, Index features);

/// A Gaussian as in probabilistic PCA: wide along a few axes, and isotropic in the rest. The first
/// `dimension` axes span the flat.
struct Flat {
  std::vector<double> origin;
  Matrix<double> axes;            ///< Orthonormal rows.
  std::vector<double> variances;  ///< Along each axis.
  Index dimension = 0;
  double threshold = 0;
  double noise = 1;    ///< The variance in any other direction.
  double penalty = 0;  ///< The cost, as in `measure`, at the origin.

  /// A row for the coordinates along each of the first `count` axes, and a last row for the squared
  /// distances from their span.
  Matrix<double> resolve(Cloud cloud, Index count) const;

  std::vector<double> distances(Cloud cloud) const;

  /// For each point, the cost, -log(mixture weight times density), and the distance.
  void measure(Cloud cloud, double* costs, double* distances) const;
};

/// Gives each point the flat of least cost among those within whose threshold it lies, or -1.
void assign(std::span<const Flat> flats, Cloud cloud, int* labels);

/// The arrays of a `Manifolds` record that prediction reads. All flats must have as many axes.
Record manifolds_record(const Frame& frame, std::span<const Flat> flats);

}  // namespace dmx
