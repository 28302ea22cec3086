// Functions of each value of a tile, in place. Its rows are contiguous.
#pragma once

#include "dmx/types.hpp"
#include "simd/simd.hpp"

namespace dmx {

/// `function` takes and gives a vector.
template <class T, class Function>
void apply_to_tile(MatrixView<T> tile, Function function) {
  for (Index i = 0; i < tile.rows; ++i) {
    T* row = tile.row(i);
    simd::for_each_vector<T>(tile.cols, [=](auto get, auto put) { put(row, function(get(row))); });
  }
}

template <class T>
void apply_tanh(MatrixView<T> tile);

template <class T>
void apply_power(MatrixView<T> tile, double exponent);

}  // namespace dmx
