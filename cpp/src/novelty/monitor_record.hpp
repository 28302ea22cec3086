// All that a monitor remembers, and its record.
#pragma once

#include <vector>

#include "dmx/novelty.hpp"
#include "novelty/track.hpp"

namespace dmx::novelty {

struct MonitorMemory {
  MonitorOptions options;
  std::vector<Held> columns = {};
  Time last_time = before_all_times;
  Index rows_seen = 0;

  /// Refuses windows that no stream could have left.
  static MonitorMemory of(const Record& record);
  Record record() const;
};

}  // namespace dmx::novelty
