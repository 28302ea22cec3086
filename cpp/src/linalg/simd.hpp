// Vectors of the width that this build's instruction set has, on the compiler's vector extension.
// All intrinsics of dmx are here, each beside a portable twin.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <type_traits>
#include <utility>

#include "dmx/types.hpp"

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace dmx::simd {

#ifdef __AVX512F__
constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int registers = 32;
#else
constexpr int registers = 16;
#endif

template <class T, int Bytes = vector_bytes>
struct VectorOf {
  typedef T Type __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using)
};

template <class T>
using Vector = typename VectorOf<T>::Type;

/// The integer as wide as T: comparing two vectors of T gives a vector of these.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

template <class T>
constexpr Index lanes = vector_bytes / sizeof(T);

template <class V>
using Lane = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <class T>
Vector<T> broadcast(T value) {
  return value - Vector<T>{};
}

template <class T>
Vector<T> load(const T* from) {
  Vector<T> values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

template <class T>
void store(T* to, Vector<T> values) {
  std::memcpy(to, &values, sizeof values);
}

/// The first `count` lanes from memory, and zeros in the rest.
template <class T>
Vector<T> load_first(const T* from, Index count) {
#ifdef __AVX512F__
  const unsigned mask = (1U << count) - 1;
  if constexpr (std::is_same_v<T, double>) return _mm512_maskz_loadu_pd(mask, from);
  if constexpr (std::is_same_v<T, float>) return _mm512_maskz_loadu_ps(mask, from);
#endif
  if (count == lanes<T>) return load(from);
  Vector<T> values{};
  for (Index i = 0; i < count; ++i) values[i] = from[i];
  return values;
}

template <class T>
void store_first(T* to, Vector<T> values, Index count) {
#ifdef __AVX512F__
  const unsigned mask = (1U << count) - 1;
  if constexpr (std::is_same_v<T, double>) return _mm512_mask_storeu_pd(to, mask, values);
  if constexpr (std::is_same_v<T, float>) return _mm512_mask_storeu_ps(to, mask, values);
#endif
  if (count == lanes<T>) return store(to, values);
  for (Index i = 0; i < count; ++i) to[i] = values[i];
}

/// The same from doubles, which are rounded if T is float.
template <class T>
void store_first_as(T* to, Vector<double> values, Index count) {
  if constexpr (std::is_same_v<T, double>) {
    store_first(to, values, count);
  } else {
#ifdef __AVX512F__
    _mm256_mask_storeu_ps(to, (1U << count) - 1, _mm512_cvtpd_ps(values));
#else
    for (Index i = 0; i < count; ++i) to[i] = static_cast<T>(values[i]);
#endif
  }
}

template <class V>
V max(V a, V b) {
  return a > b ? a : b;
}

template <class V>
V min(V a, V b) {
  return a < b ? a : b;
}

template <class V>
V abs(V values) {
  using Mask = Vector<Bits<Lane<V>>>;
  return std::bit_cast<V>(std::bit_cast<Mask>(values) & ~std::bit_cast<Mask>(-V{}));
}

/// Folds the lanes into one value, half against half.
template <class V, class Combine>
Lane<V> reduce(V values, Combine combine) {
  if constexpr (sizeof(V) == 2 * sizeof(Lane<V>)) {
    return combine(values[0], values[1]);
  } else {
    using Half = typename VectorOf<Lane<V>, sizeof(V) / 2>::Type;
    // Lane by lane, since taking the vector's address would keep a caller's loop from its register.
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return reduce(combine(Half{values[I]...}, Half{values[I + sizeof...(I)]...}), combine);
    }(std::make_index_sequence<sizeof(Half) / sizeof(Lane<V>)>());
  }
}

template <class V>
Lane<V> sum(V values) {
  return reduce(values, [](auto a, auto b) { return a + b; });
}

/// Calls `body(get, put)` for each vector of `count` positions. At position j, `get(p)` loads from
/// `p + j` and `put(p, v)` stores there; at the end they touch only the lanes that exist.
template <class T, class Body>
[[gnu::always_inline]] inline void for_each_vector(Index count, Body body) {
  Index j = 0;
  for (; j + lanes<T> <= count; j += lanes<T>) {
    body([j](const T* p) { return load(p + j); }, [j](T* p, Vector<T> v) { store(p + j, v); });
  }
  if (j == count) return;
  body([=](const T* p) { return load_first(p + j, count - j); },
       [=](T* p, Vector<T> v) { store_first(p + j, v, count - j); });
}

/// exp(x) for x <= 0, within two ulp, and 0 where the result would be subnormal.
template <class V>
[[gnu::always_inline]] inline V exp_of_negative(V x) {
  using T = Lane<V>;
  constexpr bool wide = sizeof(T) == 8;
  constexpr int mantissa_bits = wide ? 52 : 23;

  // x = k ln 2 + r. Adding `shifter` rounds to the integer k and leaves it in the low bits.
  constexpr T shifter = 1.5 * (std::uint64_t{1} << mantissa_bits);
  const V shifted = x * T(1.4426950408889634) + shifter;
  const V k = shifted - shifter;
  const V r = x - k * T(0.693145751953125) - k * T(1.4286068203094173e-06);

  // exp(r) = 1 + r + r^2 p(r), with p fitted on |r| <= ln(2) / 2.
  constexpr auto coefficients = [] {
    if constexpr (wide) {
      return std::array{2.5100472505694996e-08,
                        2.7620201591031547e-07,
                        2.7557268276905696e-06,
                        2.4801521057868204e-05,
                        0.00019841269863171557,
                        0.0013888888917367081,
                        0.008333333333330039,
                        0.041666666666623824,
                        0.16666666666666669,
                        0.5000000000000001,
                        1.0,
                        1.0};
    } else {
      return std::array{0.00139262508F, 0.00836323288F, 0.0416665542F, 0.166665767F,
                        0.5F,           1.0F,           1.0F};
    }
  }();
  V value = broadcast(coefficients[0]);
#pragma GCC unroll 12
  for (std::size_t i = 1; i < coefficients.size(); ++i) value = value * r + coefficients[i];

  using Word = Vector<std::make_unsigned_t<Bits<T>>>;
  const Word scaled = std::bit_cast<Word>(value) + (std::bit_cast<Word>(shifted) << mantissa_bits);
  return x > T(wide ? -708 : -87) ? std::bit_cast<V>(scaled) : V{};
}

/// 2^x for x <= 0, and 0 where the result would be subnormal. It errs as if x had been rounded.
template <class V>
[[gnu::always_inline]] inline V exp2_of_negative(V x) {
#ifdef __AVX512F__
  if constexpr (sizeof(Lane<V>) == 4) {
    const V r = _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
    const V power =
        ((((0.0018671302F * r + 0.00901703F) * r + 0.055799913F) * r + 0.24016445F) * r +
         0.6931513F) *
            r +
        1;
    return _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask(x, broadcast(-125.0F), _CMP_GT_OQ), power, x);
  } else {
    // x = k / 16 + r. Adding `shifter` leaves k in the low bits, which look up 2^(k mod 16 / 16).
    constexpr double shifter = 0x1.8p48;
    const V shifted = x + shifter;
    const V rounded = shifted - shifter;
    const V r = x - rounded;
    const V step = _mm512_permutex2var_pd(
        V{1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916, 1.189207115002721,
          1.241857812073484, 1.2968395546510096, 1.3542555469368927},
        _mm512_castpd_si512(shifted),
        V{1.4142135623730951, 1.4768261459394993, 1.5422108254079407, 1.6104903319492543,
          1.681792830507429, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474});
    V rest = 0.00015403723980749256 * r + 0.0013333781576784268;
    rest = (rest * r + 0.009618129106919537) * r + 0.0555041086566393;
    rest = (rest * r + 0.24022650695910075) * r + 0.6931471805599457;
    return _mm512_maskz_scalef_pd(_mm512_cmp_pd_mask(x, broadcast(-1021.0), _CMP_GT_OQ),
                                  step * r * rest + step, rounded);
  }
#else
  return exp_of_negative(x * std::numbers::ln2_v<Lane<V>>);
#endif
}

/// While this lives, the thread rounds subnormal results to zero. The far corners of a narrow
/// kernel's matrix fill with them when it is factored, and x86 takes many times longer on each.
class FlushSubnormals {
 public:
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
#ifdef __SSE2__
  FlushSubnormals() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_;
#else
  FlushSubnormals() = default;
  ~FlushSubnormals() = default;
#endif
};

}  // namespace dmx::simd
