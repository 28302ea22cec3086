// One record within another, with a prefix before the names of its arrays.
#pragma once

#include <string>
#include <string_view>

#include "dmx/record.hpp"

namespace dmx {

inline void add_part(Record& whole, std::string_view prefix, const Record& part) {
  for (const auto& [name, array] : part.arrays) whole.set(std::string(prefix) + name, array);
  for (const auto& [name, array] : part.extras) {
    whole.extras.insert_or_assign(std::string(prefix) + name, array);
  }
}

inline Record part_of(const Record& whole, std::string_view prefix, std::string_view kind) {
  Record part{std::string(kind)};
  const auto take = [prefix](const auto& from, auto& to) {
    for (auto at = from.lower_bound(prefix); at != from.end() && at->first.starts_with(prefix);
         ++at) {
      to.emplace(at->first.substr(prefix.size()), at->second);
    }
  };
  take(whole.arrays, part.arrays);
  take(whole.extras, part.extras);
  return part;
}

}  // namespace dmx
