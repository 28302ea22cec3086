// Merges clusters until one is left, whatever measures the distances between them.
#pragma once

#include <span>

#include "cluster/hierarchy/merges.hpp"
#include "dmx/cluster.hpp"
#include "neighbors/kd_tree.hpp"

namespace dmx::cluster {

/// Clusters, each named by one of its rows. The cost of a pair rises with its distance.
class Clusters {
 public:
  Clusters() = default;
  Clusters(const Clusters&) = delete;
  Clusters& operator=(const Clusters&) = delete;
  virtual ~Clusters() = default;

  /// Sets `nearest[id]` for each of these.
  virtual void search(RowList ids, std::span<Neighbour> nearest) = 0;

  /// Merges pairs that share no cluster, whose heights are their costs. The union keeps `a`, which
  /// is the lower name.
  virtual void merge(std::span<const Merge> pairs) = 0;
};

/// Ward, centroid and median linkage have squared distances as their costs.
inline bool is_geometric(Linkage method) {
  return method == Linkage::ward || method == Linkage::centroid || method == Linkage::median;
}

/// Merges the clusters `ids`, all below `names`. Gives the merges in the order of the tree.
Merges agglomerate(Clusters& clusters, std::vector<Index> ids, Index names, Linkage method,
                   const Job& job);

}  // namespace dmx::cluster
