// Spectral curvature clustering (after Chen and Lerman, 2009): two points have a high affinity if
// they have a low polar curvature with the same random tuples.
#pragma once

#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "models/flat.hpp"

namespace dmx::cluster {

/// The squared polar curvature of each point (a column) with each tuple (a row): the squared
/// diameter of their simplex times the mean of the squared polar sines at its vertices. It is
/// infinite where the simplex has two equal vertices.
Matrix<double> polar_curvatures(Cloud cloud, ConstView<Index> tuples, const Job& job);

/// Spectral clustering of the affinities exp(-curvature / (2 width)), where the width is the
/// `fraction` quantile of the curvatures.
std::vector<int> spectral_labels(ConstView<double> curvatures, double fraction, Index count,
                                 std::uint64_t seed, const Job& job);

/// A quick k-means of a small cloud, on the calling thread.
std::vector<int> kmeans_labels(Cloud cloud, Index count, std::uint64_t seed, const Job& job);

}  // namespace dmx::cluster
