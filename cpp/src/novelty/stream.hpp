// The windows of all columns of a table, which carry on from batch to batch.
#pragma once

#include <memory>
#include <vector>

#include "base/parallel.hpp"
#include "novelty/track.hpp"

namespace dmx::novelty {

class Stream {
 public:
  /// Where results go. `sizes`, of the window behind each answer, may be empty.
  struct Results {
    MatrixView<double> answers;
    MatrixView<double> sizes = {};
  };

  explicit Stream(const Rule& rule, const std::vector<Held>& columns = {},
                  Time last = before_all_times);

  /// Refuses rows that cannot come next.
  void check(Index rows, Index cols, const Times& times) const;

  /// These two take rows that have passed `check`.
  void roll(const Table& x, const Times& times, const Results& results, const Job& job);
  Track::Step step(double value, const Times& time);

  Index cols() const { return std::ssize(tracks_); }
  Time last_time() const { return last_; }
  Index values_held() const;
  std::vector<Held> held() const;

 private:
  using Tracks = std::vector<std::unique_ptr<Track>>;

  void start(Index cols);
  // For each segment but the first, the tracks as they will be when it begins.
  std::vector<Tracks> look_ahead(const Table& x, Blocks segments, const Job& job) const;

  Rule rule_;
  Tracks tracks_;
  Time last_;
};

}  // namespace dmx::novelty
