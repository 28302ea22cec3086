// What reading any record begins with.
#pragma once

#include <span>
#include <string_view>

#include "base/checks.hpp"
#include "dmx/record.hpp"

namespace dmx {

inline Record checked_header(Record record, std::string_view kind, int newest_version = 1) {
  require(record.kind == kind, "the record holds a ", record.kind, ", not a ", kind);
  require(record.version >= 1 && record.version <= newest_version, "the record has format version ",
          record.version, ", but this release reads up to ", newest_version, ": upgrade dmx");
  return record;
}

/// Empty if the record lacks it.
inline std::span<const double> optional_vector(const Record& record, std::string_view name) {
  return record.has(name) ? record.vector<double>(name) : std::span<const double>();
}

}  // namespace dmx
