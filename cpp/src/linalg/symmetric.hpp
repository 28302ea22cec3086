// A symmetric matrix in blocked packed storage, which takes half the memory.
#pragma once

#include <vector>

#include "base/parallel.hpp"
#include "dmx/types.hpp"
#include "linalg/product.hpp"

namespace dmx {

/// Holds the upper triangle as bands of rows. Each band is a plain matrix that starts at its
/// diagonal block, so products run on it as they would on a full matrix. What a diagonal block
/// holds below the diagonal is scratch.
template <class T>
class Symmetric {
 public:
  static constexpr Index band_rows = block_cols;

  /// The values are left unset.
  explicit Symmetric(Index size = 0);
  static Symmetric zeros(Index size, const Job& job);
  static Symmetric upper_of(ConstView<T> square);
  /// `factor` times another matrix, converted.
  static Symmetric scaled(const Symmetric<double>& source, double factor, const Job& job);

  static double bytes(Index size) {
    const auto n = static_cast<double>(size);
    return sizeof(T) * n * (n + band_rows + 64) / 2;
  }

  Index size() const { return size_; }
  Blocks bands() const { return {size_, band_rows}; }

  /// For i <= j. The entries of row i from there on are contiguous.
  T& operator()(Index i, Index j) { return values_.data()[row_starts_[i] + j]; }
  const T& operator()(Index i, Index j) const { return values_.data()[row_starts_[i] + j]; }

  /// The rows must lie in one band, and the columns not left of its diagonal block.
  MatrixView<T> block(Range rows, Range cols) {
    return {&(*this)(rows.first, cols.first), rows.count, cols.count, stride(rows.first)};
  }
  ConstView<T> block(Range rows, Range cols) const {
    return {&(*this)(rows.first, cols.first), rows.count, cols.count, stride(rows.first)};
  }
  /// The columns from `first` to the last.
  Range from(Index first) const { return {first, size_ - first}; }

  /// A symmetric rank-k update: adds or subtracts left' right, which must be symmetric. Both have
  /// one column for each of the last rows of this matrix, and the rows before those stay as they
  /// are.
  void update(ConstView<T> left, ConstView<T> right, Update how, const Job& job);

  /// y = A x, where A is the last `count` rows and columns.
  void multiply(const T* x, T* y, Index count, const Job& job) const;
  Matrix<T> multiply(const Matrix<T>& x, const Job& job) const;

  T largest_diagonal() const;

 private:
  Index stride(Index row) const;

  Index size_;
  std::vector<Index> row_starts_;  // Where column 0 of each row would be.
  Matrix<T> values_;
};

/// A + alpha I.
inline Symmetric<double> shifted(Symmetric<double> matrix, double alpha) {
  for (Index i = 0; i < matrix.size(); ++i) matrix(i, i) += alpha;
  return matrix;
}

}  // namespace dmx
