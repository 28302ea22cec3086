// A raw table with a column of each kind.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/checks.hpp"
#include "base/random.hpp"
#include "dmx/raw_table.hpp"

namespace dmx::test {

/// Row i is of class i % 3, which its city and its size give away.
inline std::vector<RawRow> raw_rows(Index count) {
  constexpr std::array cities{"Lyon", "Oslo", "Łódź"};
  Random random(count);
  std::vector<RawRow> rows;
  for (Index i = 0; i < count; ++i) {
    const double size = static_cast<double>(i % 3) + random.uniform();
    rows.push_back({{"size", i % 7 == 6 ? Value() : Value(size)},
                    {"city", cities.at(i % 3)},
                    {"shop", i % 5 == 4 ? Value() : Value(message("shop ", random.below(6)))},
                    {"day", message(2000 + random.below(20), "-03-1", random.below(9), "T1",
                                    random.below(9), ":30")},
                    {"is new", i % 2 == 0}});
  }
  return rows;
}

}  // namespace dmx::test
