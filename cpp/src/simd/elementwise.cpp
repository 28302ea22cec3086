#include "simd/elementwise.hpp"

#include <Eigen/Core>
#include <cmath>

#include "simd/simd.hpp"

namespace dmx {
namespace {

// Eigen rounds a vector's ragged ends differently from its middle, and finds those ends from the
// address. An aligned copy of fixed size makes a value's result independent of its position.
template <class T, class Function>
void apply(T* values, Index count, Function function) {
  using Chunk = Eigen::Array<T, simd::lanes<T>, 1>;
  simd::for_each_vector<T>(count, [&](auto get, auto put) {
    Chunk chunk;
    simd::store(chunk.data(), get(values));
    chunk = function(chunk);
    put(values, simd::load(chunk.data()));
  });
}

}  // namespace

template <class T>
void apply_tanh(T* values, Index count) {
  apply(values, count, [](const auto& chunk) { return chunk.tanh(); });
}

template <class T>
void apply_power(T* values, Index count, double exponent) {
  if (exponent != std::floor(exponent) || exponent > 1024) {
    for (Index j = 0; j < count; ++j) values[j] = static_cast<T>(std::pow(values[j], exponent));
    return;
  }
  const auto whole = static_cast<unsigned>(exponent);
  simd::for_each_vector<T>(count, [=](auto get, auto put) {
    auto square = get(values);
    auto power = simd::broadcast(T{1});
    for (unsigned rest = whole; rest != 0; rest >>= 1U, square *= square) {
      if ((rest & 1U) != 0) power *= square;
    }
    put(values, power);
  });
}

template void apply_tanh(float*, Index);
template void apply_tanh(double*, Index);
template void apply_power(float*, Index, double);
template void apply_power(double*, Index, double);

}  // namespace dmx
