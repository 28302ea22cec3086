#include "linalg/symmetric.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "linalg/vector.hpp"

namespace dmx {
namespace {

// The sizes of tasks for threads, in entries cleared and in columns packed.
constexpr Index cleared_entries = 1 << 20;
constexpr Index packed_cols = 4 * block_cols;
// A product with a vector is cut into one part for so many rows, up to a limit. Each part needs a
// sum of its own.
constexpr Index rows_a_part = 768;
constexpr Index most_parts = 16;
// Estimates of the time to write one entry and to pack one, in the operations that `Work` counts.
constexpr Index write_cost = 4;
constexpr Index pack_cost = 16;

// Adds what `Rows` rows from `i` on, and their mirror images, give to y = A x. One pass over the
// rows serves both, which matters because the product is bound by memory.
template <int Rows, class T>
void multiply_rows(const Symmetric<T>& a, Index i, const T* x, T* y) {
  std::array<const T*, Rows> rows;
  std::array<T, Rows> factors;
  for (int r = 0; r < Rows; ++r) {
    rows[r] = &a(i + r, i + r) + (Rows - r);
    factors[r] = x[r];
    y[r] += a(i + r, i + r) * x[r];
    for (int s = r + 1; s < Rows; ++s) {
      y[r] += a(i + r, i + s) * x[s];
      y[s] += a(i + r, i + s) * x[r];
    }
  }
  std::array<simd::Vector<T>, Rows> sums{};
  simd::for_each_vector<T>(a.size() - i - Rows, [&](auto get, auto put) {
    const auto right = get(x + Rows);
    auto mirrored = get(y + Rows);
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) {
      const auto entries = get(rows[r]);
      sums[r] += entries * right;
      mirrored += entries * factors[r];
    }
    put(y + Rows, mirrored);
  });
  for (int r = 0; r < Rows; ++r) y[r] += simd::sum(sums[r]);
}

}  // namespace

template <class T>
Symmetric<T>::Symmetric(Index size) : size_(size), row_starts_(size) {
  Index total = 0;
  for (Index i = 0; i < size; ++i) {
    row_starts_[i] = total - i / band_rows * band_rows;
    total += stride(i);
  }
  values_ = Matrix<T>(1, total);
}

template <class T>
Index Symmetric<T>::stride(Index row) const {
  return odd_stride(size_ - row / band_rows * band_rows, 64 / sizeof(T));
}

template <class T>
Symmetric<T> Symmetric<T>::zeros(Index size, const Job& job) {
  Symmetric result(size);
  parallel_for(
      job, Blocks{result.values_.size(), cleared_entries}, Work(size, size, write_cost),
      [&](Range part) { std::fill_n(result.values_.data() + part.first, part.count, T{}); });
  return result;
}

template <class T>
Symmetric<T> Symmetric<T>::upper_of(ConstView<T> square) {
  Symmetric result(square.rows);
  for (Index band = 0; band < result.bands().count(); ++band) {
    const Range rows = result.bands()[band];
    const Range cols = result.from(rows.first);
    copy(square.block(rows.first, cols.first, rows.count, cols.count), result.block(rows, cols));
  }
  return result;
}

template <class T>
Symmetric<T> Symmetric<T>::scaled(const Symmetric<double>& source, double factor, const Job& job) {
  const Index n = source.size();
  Symmetric result(n);
  parallel_for(job, result.bands(), Work(n, n, write_cost), [&](Range rows) {
    const simd::FlushSubnormals flush;
    for (Index i = rows.first; i < rows.end(); ++i) {
      std::fill_n(&result(i, rows.first), i - rows.first, T{});
      std::transform(&source(i, i), &source(i, i) + (n - i), &result(i, i),
                     [factor](double value) { return static_cast<T>(value * factor); });
    }
  });
  return result;
}

template <class T>
void Symmetric<T>::update(ConstView<T> left, ConstView<T> right, Update how, const Job& job) {
  const Index count = right.cols;
  const Index start = size_ - count;
  if (count == 0 || right.rows == 0) return;

  // Panels are aligned with the bands, so the first may begin left of `start`.
  constexpr Index panel = Packed<T>::panel_width;
  const Index origin = start / panel * panel;
  const Index head = std::min(round_up(start, panel), size_) - start;
  Matrix<T> first_panel(right.rows, head > 0 ? start - origin + head : 0, T{});
  copy(right.middle_cols(0, head), first_panel.view().middle_cols(start - origin, head));
  Packed<T> packed;
  packed.resize(right.rows, size_ - origin);
  packed.fill(0, first_panel);
  parallel_for(job, Blocks{count - head, packed_cols}, Work(count, right.rows, pack_cost),
               [&](Range cols) {
                 packed.fill(first_panel.cols() + cols.first,
                             right.middle_cols(head + cols.first, cols.count));
               });

  const auto apply = [&](Range rows, Range cols) {
    dmx::multiply<T>(left.middle_cols(rows.first - start, rows.count).transposed(),
                     packed.view().middle_cols(cols.first - origin, cols.count), block(rows, cols),
                     how);
  };
  const Index first_band = start / band_rows;
  const Index band_count = bands().count() - first_band;
  constexpr Index task_cols = 8 * block_cols;
  const Index pieces = ceil_div(size_ - first_band * band_rows, task_cols) + 1;
  parallel_for(job, band_count * pieces, Work(count, count, right.rows), [&](Index task) {
    const simd::FlushSubnormals flush;
    const Range band = bands()[first_band + task / pieces];
    const Index top = std::max(band.first, start);
    if (task % pieces == 0) {  // The diagonal block, as a staircase.
      constexpr Index step = 48;
      for (Index i = top; i < band.end(); i += step) {
        const Index first = i / panel * panel;
        apply({i, std::min(step, band.end() - i)}, {first, band.end() - first});
      }
    } else if (const Index first = band.end() + (task % pieces - 1) * task_cols; first < size_) {
      apply({top, band.end() - top}, {first, std::min(task_cols, size_ - first)});
    }
  });
}

template <class T>
void Symmetric<T>::multiply(const T* x, T* y, Index count, const Job& job) const {
  constexpr int rows = simd::registers / 4;
  const Index start = size_ - count;
  const Index parts = std::clamp<Index>(count / rows_a_part, 1, most_parts);
  // Parts of equal area, each with a sum of its own.
  const auto boundary = [&](Index part) {
    const double left = std::sqrt(1 - static_cast<double>(part) / static_cast<double>(parts));
    return count - static_cast<Index>(left * static_cast<double>(count));
  };
  Matrix<T> sums(parts, count, T{});
  parallel_for(job, parts, Work(count, count, 2), [&](Index part) {
    const simd::FlushSubnormals flush;
    const Index end = boundary(part + 1);
    Index i = boundary(part);
    for (; i + rows <= end; i += rows)
      multiply_rows<rows>(*this, start + i, x + i, sums.row(part) + i);
    for (; i < end; ++i) multiply_rows<1>(*this, start + i, x + i, sums.row(part) + i);
  });
  std::copy_n(sums.row(0), count, y);
  for (Index part = 1; part < parts; ++part) add_scaled(y, T{1}, sums.row(part), count);
}

template <class T>
Matrix<T> Symmetric<T>::multiply(const Matrix<T>& x, const Job& job) const {
  Matrix<T> y(size_, x.cols());
  if (x.cols() == 1) {
    multiply(x.data(), y.data(), size_, job);
    return y;
  }
  parallel_for(job, bands(), Work(size_, size_, x.cols() + 4), [&](Range rows) {
    const auto x_at = [&](Range part) { return x.view().middle_rows(part.first, part.count); };
    const MatrixView<T> out = y.view().middle_rows(rows.first, rows.count);
    Matrix<T> diagonal(block(rows, rows));
    mirror_upper(diagonal.view());
    dmx::multiply<T>(diagonal, x_at(rows), out);
    const Range rest = from(rows.end());
    dmx::multiply<T>(block(rows, rest), x_at(rest), out, Update::add);
    for (Index band = 0; band < rows.first / band_rows; ++band) {
      const Range above = bands()[band];
      dmx::multiply<T>(block(above, rows).transposed(), x_at(above), out, Update::add);
    }
  });
  return y;
}

template <class T>
T Symmetric<T>::largest_diagonal() const {
  T largest = 0;
  for (Index i = 0; i < size_; ++i) largest = std::max(largest, std::abs((*this)(i, i)));
  return largest;
}

template class Symmetric<float>;
template class Symmetric<double>;

}  // namespace dmx
