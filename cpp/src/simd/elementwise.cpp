#include "simd/elementwise.hpp"

#include <Eigen/Core>
#include <cmath>

namespace dmx {

// Eigen rounds a vector's ragged ends differently from its middle, and finds those ends from the
// address. An aligned copy of fixed size makes a value's result independent of its position.
template <class T>
void apply_tanh(MatrixView<T> tile) {
  apply_to_tile(tile, [](simd::Vector<T> values) {
    Eigen::Array<T, simd::lanes<T>, 1> chunk;
    simd::store(chunk.data(), values);
    chunk = chunk.tanh();
    return simd::load(chunk.data());
  });
}

template <class T>
void apply_power(MatrixView<T> tile, double exponent) {
  if (exponent != std::floor(exponent) || exponent > 1024) {
    for (Index i = 0; i < tile.rows; ++i) {
      T* row = tile.row(i);
      for (Index j = 0; j < tile.cols; ++j) row[j] = static_cast<T>(std::pow(row[j], exponent));
    }
    return;
  }
  apply_to_tile(tile, [whole = static_cast<unsigned>(exponent)](simd::Vector<T> square) {
    auto power = simd::broadcast(T{1});
    for (unsigned rest = whole; rest != 0; rest >>= 1U, square *= square) {
      if ((rest & 1U) != 0) power *= square;
    }
    return power;
  });
}

template void apply_tanh(MatrixView<float>);
template void apply_tanh(MatrixView<double>);
template void apply_power(MatrixView<float>, double);
template void apply_power(MatrixView<double>, double);

}  // namespace dmx
