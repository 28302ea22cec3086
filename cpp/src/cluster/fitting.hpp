// Steps that the clustering fits share.
#pragma once

#include <span>
#include <vector>

#include "base/columns.hpp"
#include "dmx/cluster.hpp"
#include "preprocessing/scaling.hpp"

namespace dmx::cluster {

/// `points` may be empty, for a precomputed metric.
Record prototypes_record(Index features, Metric metric, Matrix<double> points,
                         std::vector<int> labels, const Scaling& scaling);

/// Each centre is its own cluster.
Record centres_record(Matrix<double> centres, const Scaling& scaling);

/// Labels and merges hold rows in 32 bits.
void check_row_count(Index rows);

/// Requires that the rows of positive weight are enough for the clusters, and the counts positive.
void check_counts(Index n_clusters, Index n_init, Index max_iter, Index rows, Index weighted_rows);

/// Requires a finite point for each cluster, with the columns of X.
void check_start(ConstView<double> points, Index n_clusters, const Table& X, const Job& job);

/// How many labels occur among the rows of positive weight.
Index count_occupied(std::span<const int> labels, Weights weights, Index n_clusters);

}  // namespace dmx::cluster
