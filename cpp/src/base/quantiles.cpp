#include "base/quantiles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace dmx {
namespace {

// The logarithms of P(|T| > t), and of t times the density of |T|.
struct Tail {
  double log_probability;
  double log_density;
};

// Newton's method in ln t, where the log of the tail probability is concave, so it converges from
// any start.
template <class TailAt>
double solve(double significance, double start, TailAt tail_at) {
  double u = std::log(start);
  for (int step = 0; step < 200; ++step) {
    const Tail at = tail_at(u);
    const double change = (at.log_probability - std::log(significance)) *
                          std::exp(at.log_probability - at.log_density);
    u += change;
    if (std::abs(change) < 1e-10) break;
  }
  return std::exp(u);
}

// ln B(a, 1/2). A difference of log-gammas would cancel for a large a.
double log_beta_half(double a) {
  double ratio = 1;
  for (; a < 40; ++a) ratio *= (a + 0.5) / a;  // NOLINT(bugprone-float-loop-counter)
  const double s = 1 / (a * a);
  const double series = (1.0 / 8 - s * (1.0 / 192 - s * (1.0 / 640 - s * 17 / 14336))) / a;
  return std::log(ratio * std::sqrt(std::numbers::pi / a)) + series;
}

// The regularised incomplete beta function I(x; a, b) over x^a (1 - x)^b / B(a, b): the continued
// fraction of DLMF 8.17.22, by Lentz's method.
double beta_fraction(double x, double a, double b) {
  double value = 1;
  double upper = 1;
  double lower = 0;
  for (int k = 1; k < 2000; ++k) {
    const int m = k / 2;
    const double top = k % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
    const double term = top * x / ((a + k - 1) * (a + k));
    lower = 1 / (1 + term * lower);
    upper = 1 + term / upper;
    value *= upper * lower;
    if (k % 2 == 1 && std::abs(upper * lower - 1) < 4e-16) break;
  }
  return 1 / (a * value);
}

}  // namespace

double normal_quantile(double significance) {
  significance = std::max(significance, 1e-300);
  return solve(significance, std::sqrt(-2 * std::log(significance)), [](double u) {
    const double z = std::exp(u);
    const double x = z / std::numbers::sqrt2;
    return Tail{x < 1 ? std::log1p(-std::erf(x)) : std::log(std::erfc(x)),
                u - z * z / 2 - std::log(std::numbers::pi / 2) / 2};
  });
}

double t_quantile(double significance, double degrees_of_freedom) {
  const double z = normal_quantile(significance);
  if (degrees_of_freedom > 1e4) {  // The Cornish-Fisher expansion: Abramowitz and Stegun, 26.7.5.
    const double s = z * z;
    const double g1 = (s + 1) / 4;
    const double g2 = ((5 * s + 16) * s + 3) / 96;
    const double g3 = (((3 * s + 19) * s + 17) * s - 15) / 384;
    const double g4 = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
    const double v = degrees_of_freedom;
    return z * (1 + (g1 + (g2 + (g3 + g4 / v) / v) / v) / v);
  }
  // With v degrees of freedom, the tail probability is I(x; v / 2, 1 / 2) at x = 1 / (1 + t^2 / v).
  const double a = degrees_of_freedom / 2;
  const double log_beta = log_beta_half(a);
  return solve(significance, z, [=](double u) {
    const double ratio = 2 * u - std::log(degrees_of_freedom);
    const double log_x = -std::max(ratio, 0.0) - std::log1p(std::exp(-std::abs(ratio)));
    const double front = a * log_x + (ratio + log_x) / 2 - log_beta;
    const double x = std::exp(log_x);
    const double log_probability =
        x < (a + 1) / (a + 2.5)
            ? front + std::log(beta_fraction(x, a, 0.5))
            : std::log1p(-std::exp(front) * beta_fraction(-std::expm1(log_x), 0.5, a));
    return Tail{log_probability, front + std::numbers::ln2};
  });
}

}  // namespace dmx
