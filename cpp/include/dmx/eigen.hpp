// Conversions to and from the caller's own Eigen (3.4 or newer), without copying.
#pragma once

#include <Eigen/Core>
#include <type_traits>

#include "dmx/types.hpp"

namespace dmx {

/// Views an Eigen matrix, vector, map or block, in either storage order.
template <class Derived>
  requires(bool(Derived::Flags & Eigen::DirectAccessBit))
ConstView<typename Derived::Scalar> from_eigen(const Eigen::DenseBase<Derived>& matrix) {
  const Derived& stored = matrix.derived();
  return {stored.data(), stored.rows(), stored.cols(), stored.rowStride(), stored.colStride()};
}

/// Maps a view as an Eigen matrix.
template <class T>
auto to_eigen(MatrixView<T> view) {
  using Plain =
      Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Mapped = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<Mapped, Eigen::Unaligned, Strides>(view.data, view.rows, view.cols,
                                                       Strides(view.row_stride, view.col_stride));
}

template <class T>
auto to_eigen(const Matrix<T>& matrix) {
  return to_eigen(matrix.view());
}

/// The map would outlive the values.
template <class T>
void to_eigen(const Matrix<T>&&) = delete;

}  // namespace dmx
