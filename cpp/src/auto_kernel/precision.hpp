// When a Gaussian process may be solved in single precision, which takes half the time.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "auto_kernel/ard_kernel.hpp"
#include "auto_kernel/sites.hpp"
#include "base/checks.hpp"

namespace dmx::auto_kernel {

/// Calls `solve.operator()<float>()` or else `<double>`. It gives nothing if a factorisation fails.
/// Rounding acts like more noise on the rows, so it is harmless where it is far below their own.
template <class Solve>
auto in_enough_precision(const ArdKernel& kernel, const Normals& sites, Solve solve) {
  constexpr Index least_single_rows = 256;  // Smaller solves take no time.
  constexpr double most_single_signal_to_noise = 2000;
  const std::span precisions(sites.precisions.data(), sites.precisions.size());
  if (sites.means.rows() >= least_single_rows &&
      kernel.amplitude * std::ranges::max(precisions) <= most_single_signal_to_noise) {
    if (auto result = solve.template operator()<float>()) return std::move(*result);
  }
  auto result = solve.template operator()<double>();
  require(result.has_value(),
          "the kernel matrix is lost in rounding: narrow the range of the weights");
  return std::move(*result);
}

}  // namespace dmx::auto_kernel
