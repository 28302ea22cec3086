// Calibration of a classifier's scores by multinomial logistic regression, with slopes that all
// classes share and an intercept for each: Platt scaling (1999), and for more classes, temperature
// scaling with biases (Alexandari, Kundaje and Shrikumar, 2020).
#pragma once

#include <span>
#include <vector>

#include "base/job.hpp"

namespace dmx {

struct Calibration {
  std::vector<double> slopes;
  std::vector<double> intercepts;

  /// Each feature has a column for each class or, for two classes, one for the second.
  Matrix<double> logits(std::span<const Matrix<double>> features) const;
};

/// `classes` are positions, and the features out of sample. A slope has a normal prior about its
/// `prior_slopes`, with variance 1. None is below `least_slope`: leave-one-out scores of pure noise
/// lean away from their own class, which a negative slope would take for a signal.
Calibration fit_calibration(std::span<const Matrix<double>> features, std::span<const int> classes,
                            Weights weights, const std::vector<double>& prior_slopes,
                            double least_slope, const Job& job);

}  // namespace dmx
