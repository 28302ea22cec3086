// A `SumWindow` of fixed size, vectorised: each SIMD lane takes the stretch between two flips.
#pragma once

#include <span>
#include <vector>

#include "base/job.hpp"
#include "novelty/window_sums.hpp"

namespace dmx::novelty {

/// How many values at the start need no scaling.
Index unscaled_prefix(std::span<const double> values);

template <Statistic S>
class WindowLanes {
 public:
  WindowLanes(Index window, double ddof);

  /// `values` are a window that has just flipped, and then a whole number of windows more. None may
  /// need scaling. `answers` gets one for each of those: what the window gives before that value
  /// enters.
  void roll(std::span<const double> values, double* answers, const Job& job);

 private:
  using LaneSums = Sums<S, simd::Doubles>;

  void roll_lanes(const double* values, Index used_lanes, double* answers);

  Index window_;
  double ddof_;
  std::vector<double> add_weights_;
  std::vector<double> join_weights_;
  std::vector<LaneSums> checkpoints_;
};

}  // namespace dmx::novelty
