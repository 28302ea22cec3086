#include "linalg/box_qp.hpp"

#include <algorithm>

#include "linalg/vector.hpp"

namespace dmx {

std::vector<double> solve_box_qp(ConstView<double> hessian, std::span<const double> gradient,
                                 std::span<const double> lower, std::span<const double> upper) {
  constexpr Index most_operations = 1 << 24;
  constexpr Index least_sweeps = 30;
  const Index size = hessian.rows;
  std::vector<double> x(size);
  std::vector<double> slope(gradient.begin(), gradient.end());
  double gained = 0;
  for (Index sweep = 0; sweep < std::max(most_operations / (size * size + 256), least_sweeps);
       ++sweep) {
    double gain = 0;
    for (Index j = 0; j < size; ++j) {
      const double step = std::clamp(x[j] - slope[j] / hessian(j, j), lower[j], upper[j]) - x[j];
      gain -= step * (slope[j] + step * hessian(j, j) / 2);
      x[j] += step;
      add_scaled(slope.data(), step, hessian.row(j), size);
    }
    gained += gain;
    if (!(gain > 1e-15 * gained)) break;
  }
  return x;
}

}  // namespace dmx
