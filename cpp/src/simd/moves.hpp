// Moving values between the lanes of vectors.
#pragma once

#include <array>
#include <bit>
#include <utility>

#include "simd/simd.hpp"

namespace dmx::simd {

using Square = std::array<Vector<double>, lanes<double>>;

/// Swaps rows and lanes, by exchanging ever smaller blocks across the diagonal.
template <Index Step = lanes<double> / 2>
[[gnu::always_inline]] inline void transpose(Square& rows) {
  constexpr Index size = lanes<double>;
  [&]<std::size_t... I>(std::index_sequence<I...>) __attribute__((always_inline)) {
#pragma GCC unroll 8
    for (Index i = 0; i < size; ++i) {
      if ((i & Step) != 0) continue;
      const Vector<double> a = rows[i];
      const Vector<double> b = rows[i + Step];
      rows[i] = __builtin_shufflevector(a, b, ((I & Step) != 0 ? I - Step + size : I)...);
      rows[i + Step] = __builtin_shufflevector(a, b, ((I & Step) != 0 ? I + size : I + Step)...);
    }
  }(std::make_index_sequence<size>());
  if constexpr (Step > 1) transpose<Step / 2>(rows);
}

/// The lanes of `first` from `By` on, and then the first `By` lanes of `second`.
template <Index By>
Vector<double> slide(Vector<double> first, Vector<double> second) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return __builtin_shufflevector(first, second, (I + By)...);
  }(std::make_index_sequence<lanes<double>>());
}

/// Writes the lanes whose bits are set side by side, and gives their end. It may write a whole
/// vector.
inline double* append(double* to, Vector<double> values, unsigned chosen) {
#ifdef __AVX512F__
  store<double>(to, _mm512_maskz_compress_pd(chosen, values));
  return to + std::popcount(chosen);
#else
  for (Index i = 0; i < lanes<double>; ++i) {
    *to = values[i];
    to += (chosen >> i) & 1U;
  }
  return to;
#endif
}

}  // namespace dmx::simd
