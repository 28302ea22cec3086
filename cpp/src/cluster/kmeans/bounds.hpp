// What the two ways to do the assignment step of Lloyd's algorithm share. Each has the members that
// `YinyangBounds` describes.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "cluster/kmeans/partition.hpp"
#include "neighbors/centres.hpp"

namespace dmx::cluster {

constexpr float unbounded = std::numeric_limits<float>::infinity();
/// A share by which a bound is loosened, for the rounding of a few operations on it.
constexpr float bound_rounding = 8 * std::numeric_limits<float>::epsilon();

struct Move {
  std::int32_t point;
  int from;
};

/// Orders some centres so that each `width` in turn lie close together, by recursive bisection
/// across their longest extent.
void group_centres(const Frame& frame, ConstView<double> centres, std::span<Index> part,
                   Index width);

/// The squared distance in single precision. Meanwhile it prefetches `next`.
[[gnu::always_inline]] inline float single_distance(const float* a, const float* b, Index count,
                                                    const float* next) {
  constexpr Index lanes = simd::lanes<float>;
  simd::Vector<float> sum{};
  Index j = 0;
  if (count >= 4 * lanes) {
    std::array<simd::Vector<float>, 4> sums{};
    for (; j + 4 * lanes <= count; j += 4 * lanes) {
      for (Index line = 0; line < 4 * lanes; line += 16) __builtin_prefetch(next + j + line);
      for (int v = 0; v < 4; ++v) {
        const auto difference = simd::load(a + j + v * lanes) - simd::load(b + j + v * lanes);
        sums[v] += difference * difference;
      }
    }
    sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  __builtin_prefetch(next + j);
  simd::for_each_vector<float>(count - j, [&](auto get, auto) {
    const auto difference = get(a + j) - get(b + j);
    sum += difference * difference;
  });
  return simd::sum(sum);
}

}  // namespace dmx::cluster
