// The quantiles behind intervals and false-alarm rates.
#pragma once

namespace dmx {

/// The z that a standard normal exceeds in absolute value with chance `tail`, between 0 and 1.
double normal_quantile(double tail);

/// The same for Student's t with `freedom` degrees, which need not be whole.
double t_quantile(double tail, double freedom);

}  // namespace dmx
