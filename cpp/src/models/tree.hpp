// Cuts of a dendrogram, held as SciPy's linkage matrix.
#pragma once

#include <vector>

#include "dmx/types.hpp"

namespace dmx {

/// Requires from 1 to `rows` clusters.
void check_cluster_count(Index n_clusters, Index rows);

/// How many clusters there are before the first merge at `height` or above.
Index clusters_below(ConstView<double> linkage, double height);

/// Numbers the clusters as scikit-learn does.
std::vector<int> cut_labels(ConstView<double> linkage, Index n_clusters);

}  // namespace dmx
