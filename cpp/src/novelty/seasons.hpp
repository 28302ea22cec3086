// A stream for each phase of a period. Without a period there is only one.
#pragma once

#include <map>

#include "novelty/stream.hpp"

namespace dmx::novelty {

/// Requires as many columns as `before`, unless that is 0.
void check_columns(Index cols, Index before);

struct SeasonSnapshot {
  Index phase = 0;
  std::vector<WindowSnapshot> columns = {};
  Time last_local = before_all_times;
};

class Seasons {
 public:
  /// Checks the period.
  Seasons(const Rule& rule, const Window& window, const std::vector<SeasonSnapshot>& seasons = {},
          Time last = before_all_times, Index rows_seen = 0);

  /// Refuses rows that cannot come next.
  void check(Index rows, Index cols, const Times& times) const;

  /// These two take rows that have passed `check`.
  void roll(const Table& x, const Times& times, const Stream::Results& results, const Job& job);
  ColumnWindow::Step step(double value, const Times& time);

  /// Of a row of the next batch.
  Index phase_of(const Times& times, Index row) const;

  Index cols() const { return streams_.empty() ? 0 : streams_.begin()->second.cols(); }
  Time last_time() const { return last_; }
  Index rows_seen() const { return rows_seen_; }
  /// An estimate, which a long window can take beyond the range of `Index`.
  double values_held() const;
  std::vector<SeasonSnapshot> snapshot() const;

 private:
  Stream& stream_at(Index phase) { return streams_.try_emplace(phase, rule_).first->second; }
  void roll_phases(const Table& x, const Times& times, const Stream::Results& results,
                   const Job& job);

  Rule rule_;
  double period_;          // 0 for none.
  double slots_ = 0x1p30;  // The phases that times are rounded to.
  std::map<Index, Stream> streams_;
  Time last_;
  Index rows_seen_;
};

}  // namespace dmx::novelty
