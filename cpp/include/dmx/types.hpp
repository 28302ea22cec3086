// The array types of dmx's interface. Rows are samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace dmx {

using Index = std::int64_t;

/// A matrix in memory that someone else owns. Strides count elements, not bytes.
template <class T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = cols;
  Index col_stride = 1;

  T& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }
  T* row(Index i) const { return data + i * row_stride; }

  MatrixView block(Index first_row, Index first_col, Index n_rows, Index n_cols) const {
    return {row(first_row) + first_col * col_stride, n_rows, n_cols, row_stride, col_stride};
  }
  MatrixView middle_rows(Index first, Index count) const { return block(first, 0, count, cols); }
  MatrixView middle_cols(Index first, Index count) const { return block(0, first, rows, count); }
  MatrixView transposed() const { return {data, cols, rows, col_stride, row_stride}; }

  operator MatrixView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols, row_stride, col_stride};
  }
};

template <class T>
using ConstView = MatrixView<const T>;

/// A vector, array or span seen as a matrix of one column.
template <class Values>
auto column_view(Values&& values) {
  using T = std::remove_reference_t<decltype(*std::data(values))>;
  return MatrixView<T>{std::data(values), static_cast<Index>(std::size(values)), 1};
}

namespace detail {
/// Memory aligned to a cache line. Large blocks ask the system for huge pages.
void* allocate(std::size_t bytes);
struct Release {
  void operator()(void* memory) const noexcept;
};
}  // namespace detail

/// A row-major matrix that owns its values.
template <class T>
class Matrix {
 public:
  Matrix() = default;

  /// The values are left unset.
  Matrix(Index rows, Index cols)
      : values_(static_cast<T*>(detail::allocate(sizeof(T) * rows * cols))),
        rows_(rows),
        cols_(cols) {}

  Matrix(Index rows, Index cols, T value) : Matrix(rows, cols) {
    std::fill_n(data(), size(), value);
  }

  Matrix(std::initializer_list<std::initializer_list<T>> rows)
      : Matrix(std::ssize(rows), rows.size() == 0 ? 0 : std::ssize(*rows.begin())) {
    T* out = data();
    for (const auto& values : rows) {
      if (std::ssize(values) != cols_) throw std::invalid_argument("rows differ in length");
      out = std::copy(values.begin(), values.end(), out);
    }
  }

  template <class U>
  explicit Matrix(MatrixView<U> source) : Matrix(source.rows, source.cols) {
    for (Index i = 0; i < rows_; ++i) {
      for (Index j = 0; j < cols_; ++j) (*this)(i, j) = static_cast<T>(source(i, j));
    }
  }

  Matrix(const Matrix& other) : Matrix(other.view()) {}
  Matrix(Matrix&& other) noexcept { swap(other); }
  Matrix& operator=(Matrix other) noexcept {
    swap(other);
    return *this;
  }
  ~Matrix() = default;

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index size() const { return rows_ * cols_; }
  T* data() { return values_.get(); }
  const T* data() const { return values_.get(); }
  T* row(Index i) { return data() + i * cols_; }
  const T* row(Index i) const { return data() + i * cols_; }
  T& operator()(Index i, Index j) { return row(i)[j]; }
  const T& operator()(Index i, Index j) const { return row(i)[j]; }

  MatrixView<T> view() { return {data(), rows_, cols_}; }
  ConstView<T> view() const { return {data(), rows_, cols_}; }
  operator MatrixView<T>() { return view(); }
  operator ConstView<T>() const { return view(); }

 private:
  void swap(Matrix& other) noexcept {
    std::swap(values_, other.values_);
    std::swap(rows_, other.rows_);
    std::swap(cols_, other.cols_);
  }

  std::unique_ptr<T, detail::Release> values_;
  Index rows_ = 0;
  Index cols_ = 0;
};

/// A compressed sparse row (CSR) matrix. Row i has entries offsets[i] up to offsets[i + 1], and
/// their columns rise strictly.
template <class T>
struct CsrView {
  std::span<const T> values;
  std::span<const std::int32_t> columns;
  std::span<const std::int32_t> offsets;
  Index rows = 0;
  Index cols = 0;
};

/// The input of a fit or a prediction: a view of dense or sparse rows, in float or double.
class Table {
 public:
  template <class T>
  Table(MatrixView<T> dense) : view_(ConstView<std::remove_const_t<T>>(dense)) {}
  template <class T>
  Table(const Matrix<T>& dense) : view_(dense.view()) {}
  template <class T>
  Table(CsrView<T> sparse) : view_(sparse) {}

  /// Calls `visitor` with the view that the table holds.
  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    return std::visit(std::forward<Visitor>(visitor), view_);
  }

  Index rows() const {
    return visit([](const auto& view) { return view.rows; });
  }
  Index cols() const {
    return visit([](const auto& view) { return view.cols; });
  }
  bool is_sparse() const { return view_.index() >= 2; }

 private:
  std::variant<ConstView<double>, ConstView<float>, CsrView<double>, CsrView<float>> view_;
};

/// One class label a row. Any integers will do.
using Labels = std::span<const int>;

/// One weight a row, or none for equal weights. A weight of 2 is the row twice, and 0 is the row
/// gone.
using Weights = std::span<const double>;

}  // namespace dmx
