// The left factor of a product, without its zeros. Images and one-hot columns are dense tables of
// mostly zeros.
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/product.hpp"

namespace dmx {

template <class T>
class Nonzeros {
 public:
  /// The entries of A that a product reads: its nonzeros if skipping the rest pays, or else all.
  static Index products(ConstView<T> a);

  /// Keeps the entries of A, whose rows must be contiguous, if skipping its zeros pays.
  void assign(ConstView<T> a);

  /// C = those rows of A times B. A must be the matrix last assigned.
  void multiply(ConstView<T> a, Range rows, typename Packed<T>::View b, MatrixView<T> c) const;

 private:
  struct Entry {
    T value;
    std::int32_t position;  // In a panel of B.
  };

  void multiply_group(Range rows, typename Packed<T>::View b, MatrixView<T> c) const;

  // By slices of the depth, so that a slice of B serves all rows from the first-level cache.
  std::vector<Entry> entries_;
  std::vector<std::int32_t> starts_;  // For each slice, of each row.
  Index rows_ = 0;
  Index slices_ = 0;  // None if the plain product is quicker.
};

}  // namespace dmx
