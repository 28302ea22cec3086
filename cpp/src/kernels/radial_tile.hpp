// A tile of a smooth radial kernel, from inner products and squared norms.
#pragma once

#include "kernels/radial.hpp"
#include "linalg/product.hpp"

namespace dmx {

/// For few features, where the product is too short to be worth storing. The rows are contiguous,
/// and the columns' squared norms go on to the end of their last panel.
template <class T, class Function>
void radial_tile(Function function, ConstView<T> rows, const T* row_norms,
                 typename Packed<T>::View columns, const T* column_norms, MatrixView<T> out);

/// For a tile that holds the products already.
template <class T, class Function>
void radial_of_products(Function function, const T* row_norms, const T* column_norms,
                        MatrixView<T> tile) {
  constexpr Index lanes = simd::lanes<T>;
  for (Index i = 0; i < tile.rows; ++i) {
    T* row = tile.row(i);
    const T norm = row_norms[i];
    const auto closeness = [=](auto product, auto other) { return product - (norm + other) / 2; };
    std::array<simd::Vector<T>, 6> some;
    Index j = 0;
    for (; j + 6 * lanes <= tile.cols; j += 6 * lanes) {
      for (Index v = 0, at = j; v < 6; ++v, at += lanes) {
        some[v] = closeness(simd::load(row + at), simd::load(column_norms + at));
      }
      some = function(some);
      for (Index v = 0; v < 6; ++v) simd::store(row + j + v * lanes, some[v]);
    }
    simd::for_each_vector<T>(tile.cols - j, [=](auto get, auto put) {
      put(row + j, function(std::array{closeness(get(row + j), get(column_norms + j))})[0]);
    });
  }
}

}  // namespace dmx
