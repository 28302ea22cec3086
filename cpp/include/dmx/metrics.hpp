// Classification metrics.
#pragma once

#include <span>
#include <vector>

#include "dmx/types.hpp"

namespace dmx {

/// Accuracy and per-class recall, from 0 to 1.
struct HitRates {
  double total = 0;              ///< The accuracy.
  std::vector<int> classes;      ///< The true labels that occur, rising.
  std::vector<double> by_class;  ///< The recall of each of `classes`.
  double mean = 0;               ///< The balanced accuracy: the mean of `by_class`.
};

struct HitRateOptions {
  Weights sample_weight = {};
  /// What each of `HitRates::classes` counts for in the mean. None counts them equally.
  std::span<const double> class_weight = {};
};

HitRates hit_rates(Labels y_true, Labels y_pred, const HitRateOptions& options = {});

}  // namespace dmx
