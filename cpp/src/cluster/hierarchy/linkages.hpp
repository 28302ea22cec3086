// The ways to build a tree. Points come from `MetricSpace::prepare`. Each function gives the merges
// in their final order.
#pragma once

#include "cluster/hierarchy/condensed_distances.hpp"
#include "cluster/hierarchy/merges.hpp"
#include "dmx/cluster.hpp"

namespace dmx::cluster {

/// Single linkage, as a minimum spanning tree.
Merges link_by_spanning_tree(const Matrix<double>& points, Metric metric, const Job& job);

/// Ward, centroid or median linkage, from one point for each cluster.
Merges link_by_centres(Matrix<double> points, Linkage method, const Job& job);

/// Any linkage, by the updates of Lance and Williams.
Merges link_by_matrix(Triangle distances, Linkage method, const Job& job);

/// DIANA (Kaufman and Rousseeuw, 1990).
Merges divide_by_splinters(const Matrix<double>& points, Metric metric, const Job& job);
Merges divide_by_splinters(const Triangle& distances, const Job& job);

Merges divide_by_means(Matrix<double> points, const Job& job);

}  // namespace dmx::cluster
