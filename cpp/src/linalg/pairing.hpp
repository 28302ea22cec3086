// The terms of an inner product, and of the distances that the same loops sum.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "simd/simd.hpp"

namespace dmx {

/// What is summed over the columns of two rows. The last two are for values that are not negative,
/// and are 0 where both are.
enum class Pairing : std::uint8_t {
  product,              ///< a b
  squared_difference,   ///< (a - b)^2
  absolute_difference,  ///< |a - b|
  chi_squared,          ///< (a - b)^2 / (a + b)
  harmonic,             ///< 4 a b / (a + b), twice the harmonic mean
};

/// For two numbers of type T, or two vectors of them.
template <Pairing How, class T, class V>
[[gnu::always_inline]] inline V pair_values(V a, V b) {
  if constexpr (How == Pairing::product) {
    return a * b;
  } else if constexpr (How == Pairing::squared_difference) {
    return (a - b) * (a - b);
  } else if constexpr (How == Pairing::absolute_difference) {
    if constexpr (std::is_same_v<T, V>) {
      return std::abs(a - b);
    } else {
      return simd::abs(a - b);
    }
  } else {
    const V sum = simd::max(a + b, std::numeric_limits<T>::min() - V{});
    return How == Pairing::chi_squared ? (a - b) * ((a - b) / sum) : 4 * a * (b / sum);
  }
}

/// Calls `visit.operator()<pairing>()`, so that a loop is compiled for each pairing.
template <class Visit>
void with_pairing(Pairing pairing, Visit visit) {
  switch (pairing) {
    case Pairing::product:
      return visit.template operator()<Pairing::product>();
    case Pairing::squared_difference:
      return visit.template operator()<Pairing::squared_difference>();
    case Pairing::absolute_difference:
      return visit.template operator()<Pairing::absolute_difference>();
    case Pairing::chi_squared:
      return visit.template operator()<Pairing::chi_squared>();
    case Pairing::harmonic:
      return visit.template operator()<Pairing::harmonic>();
  }
}

}  // namespace dmx
