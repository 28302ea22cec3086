// The window of one column, as its values pass through it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/job.hpp"
#include "novelty/rule.hpp"
#include "novelty/times.hpp"

namespace dmx::novelty {

/// All that a track remembers.
struct Held {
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

class Track {
 public:
  struct Step {
    double answer;
    Index size;
  };

  static std::unique_ptr<Track> make(const Rule& rule, const Held& held = {});

  Track() = default;
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;
  virtual ~Track() = default;

  virtual Step step(double value, Time time) = 0;
  virtual void roll(const Stretch& stretch, const Job& job) = 0;
  virtual Index size() const = 0;
  virtual Held held() const = 0;
};

}  // namespace dmx::novelty
