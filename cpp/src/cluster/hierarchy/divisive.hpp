// Divisive clustering: splits a cluster top-down to its single rows, whatever the rule for a split.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "cluster/hierarchy/merges.hpp"

namespace dmx::cluster {

/// `step(cluster, splits, job)` adds a cluster's split, and gives its parts of two rows or more.
/// `cost(cluster)` is the work of that. The clusters of a level are divided side by side. A part
/// must split no higher than its parent.
template <class Cluster, class Step, class Cost>
Merges divide_by_levels(Cluster whole, Step step, Cost cost, const Job& job) {
  constexpr double split_overhead = 2e4;  // An estimate of the `Work` of even the smallest split.
  Merges merges;
  const double whole_cost = cost(whole);
  Stage stage(job, "dividing clusters", 1);
  std::vector<Cluster> level;
  if (whole.size() > 1) level.push_back(std::move(whole));
  while (!level.empty()) {
    double work = 0;
    double largest = 0;
    for (const Cluster& cluster : level) {
      work += cost(cluster) + split_overhead;
      largest = std::max(largest, cost(cluster));
    }
    stage.reach(1 - largest / whole_cost);
    const Blocks blocks{std::ssize(level), std::min<Index>(std::ssize(level) / 64 + 1, 256)};
    // One cluster that is most of the work has all threads to itself.
    const int members = largest > 0.8 * work ? 1 : team_size(job, blocks.count(), Work(work));
    std::vector<Merges> splits(blocks.count());
    std::vector<std::vector<Cluster>> parts(blocks.count());
    const Job share = job.split(members);
    run_team(job, members, blocks.count(), [&](Index b, int) {
      for (Index k = blocks[b].first; k < blocks[b].end(); ++k) {
        std::ranges::move(step(std::move(level[k]), splits[b], share),
                          std::back_inserter(parts[b]));
      }
    });
    level.clear();
    for (Index b = 0; b < blocks.count(); ++b) {
      merges.insert(merges.end(), splits[b].begin(), splits[b].end());
      std::ranges::move(parts[b], std::back_inserter(level));
    }
  }
  std::ranges::reverse(merges);
  sort_by_height(merges);
  return merges;
}

}  // namespace dmx::cluster
