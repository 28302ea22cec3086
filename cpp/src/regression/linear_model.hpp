// Least squares and ridge for rows that are no longer at hand.
#pragma once

#include <span>

#include "regression/problem.hpp"

namespace dmx::regression {

void check_tol(double tol);

/// The rows must have their triangle, and a target for each of `alphas`.
Fit<LinearRegressor, LinearSummary> fit_condensed(const Condensed& rows, bool intercept, double tol,
                                                  std::span<const double> alphas, const Job& job);

}  // namespace dmx::regression
