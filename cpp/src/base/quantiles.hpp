// Two-sided critical values, for prediction intervals and false-alarm rates.
#pragma once

namespace dmx {

/// The z with P(|Z| > z) = `significance` for a standard normal Z. The level is between 0 and 1.
double normal_quantile(double significance);

/// The same for Student's t. The degrees of freedom need not be whole.
double t_quantile(double significance, double degrees_of_freedom);

}  // namespace dmx
