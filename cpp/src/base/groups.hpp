// Groups of rows that cross-validation leaves out together.
#pragma once

#include <map>
#include <vector>

#include "base/checks.hpp"
#include "base/rows.hpp"

namespace dmx {

/// The rising positions of each group's rows, in the order of their first rows.
using Groups = std::vector<std::vector<Index>>;

/// The groups among `rows`, as positions within those. No labels give no groups.
inline Groups groups_among(Labels labels, Index table_rows, RowList rows) {
  if (labels.empty()) return {};
  require_length("groups", std::ssize(labels), table_rows);
  std::map<int, Index> places;
  Groups groups;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const auto [found, is_new] = places.try_emplace(labels[rows[i]], std::ssize(groups));
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(i);
  }
  return groups;
}

inline void require_two_groups(const Groups& groups) {
  require(groups.size() != 1,
          "groups has only one group among the rows of positive weight, but leaving one out needs "
          "two or more");
}

}  // namespace dmx
