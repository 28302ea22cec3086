// Seeded random numbers that are the same on every platform.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "dmx/types.hpp"

namespace dmx {

/// The SplitMix64 sequence (Steele, Lea and Flood, 2014).
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  void skip(Index numbers) { state_ += static_cast<std::uint64_t>(numbers) * 0x9e3779b97f4a7c15U; }

  std::uint64_t bits() {
    skip(1);
    std::uint64_t mixed = state_;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  /// From 0 up to 1.
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// From 0 up to `bound`. The bias, bound / 2^64, is far too small to show.
  Index below(Index bound) {
    return static_cast<Index>(bits() % static_cast<std::uint64_t>(bound));
  }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (Index i = std::ssize(values); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

  /// `count` of the values, or all if there are fewer, without replacement and sorted.
  std::vector<Index> sample(std::vector<Index> values, Index count) {
    shuffle(values);
    values.resize(std::min<Index>(count, std::ssize(values)));
    std::ranges::sort(values);
    return values;
  }

 private:
  std::uint64_t state_;
};

}  // namespace dmx
