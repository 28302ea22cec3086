// The sliding window of one column.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/job.hpp"
#include "novelty/rule.hpp"
#include "novelty/times.hpp"

namespace dmx::novelty {

/// All of a window's state.
struct WindowSnapshot {
  std::vector<double> values;  ///< Oldest first.
  std::vector<Time> times;     ///< Theirs, for a span.
  Index in_front = 0;          ///< See `SumWindow`.
};

/// Some rows of a column, and where their results go.
struct Stretch {
  std::span<const double> values;
  const Time* times;  ///< Only for a span.
  double* answers;
  double* sizes;  ///< Of the window behind each answer. It may be null.
};

class ColumnWindow {
 public:
  struct Step {
    double answer;
    Index size;
  };

  static std::unique_ptr<ColumnWindow> make(const Rule& rule, const WindowSnapshot& snapshot = {});

  ColumnWindow() = default;
  ColumnWindow(const ColumnWindow&) = delete;
  ColumnWindow& operator=(const ColumnWindow&) = delete;
  virtual ~ColumnWindow() = default;

  virtual Step step(double value, Time time) = 0;
  virtual void roll(const Stretch& stretch, const Job& job) = 0;
  virtual Index size() const = 0;
  virtual WindowSnapshot snapshot() const = 0;
};

}  // namespace dmx::novelty
