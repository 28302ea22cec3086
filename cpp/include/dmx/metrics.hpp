// How well labels were predicted.
#pragma once

#include <span>
#include <vector>

#include "dmx/types.hpp"

namespace dmx {

/// Shares of correct predictions, from 0 to 1.
struct HitRates {
  double total = 0;              ///< Over all rows.
  std::vector<int> classes;      ///< The true labels that occur, rising.
  std::vector<double> by_class;  ///< Over the rows of each of `classes`.
  double mean = 0;               ///< Of `by_class`, so a rare class counts as much as a common one.
};

struct HitRateOptions {
  Weights sample_weight = {};
  /// What each of `HitRates::classes` counts for in the mean. None counts them equally.
  std::span<const double> class_weight = {};
};

HitRates hit_rates(Labels y_true, Labels y_pred, const HitRateOptions& options = {});

}  // namespace dmx
