// Decides from its profile what a column holds.
#pragma once

#include <string>

#include "preprocessing/column_profile.hpp"

namespace dmx::preprocessing {

using Treatment = EncodedColumn::Treatment;

struct Diagnosis {
  Treatment treatment;
  Index missing = 0;
  /// Whether text that is neither a value nor a usual mark of a missing one was read as missing.
  bool has_stray_text = false;
  std::string notice = {};
};

/// Throws `std::invalid_argument` for categories that pass a limit.
Diagnosis diagnose(const ColumnProfile& column, Index rows, Index max_categories);

}  // namespace dmx::preprocessing
