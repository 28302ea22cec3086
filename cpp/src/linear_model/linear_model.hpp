// Least squares and ridge for rows that are no longer at hand.
#pragma once

#include <span>

#include "linear_model/problem.hpp"

namespace dmx::linear_model {

void check_tol(double tol);

/// The rows must have their triangle, and a target for each of `alphas`.
Fit<LinearRegressor, LinearSummary> fit_condensed(const Condensed& rows, bool intercept, double tol,
                                                  std::span<const double> alphas, const Job& job);

}  // namespace dmx::linear_model
