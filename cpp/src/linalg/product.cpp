#include "linalg/product.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "linalg/vector.hpp"

namespace dmx {
namespace {

using simd::lanes;
using simd::Vector;

constexpr int tile_rows = 6;
constexpr Index block_depth = 256;

template <class V>
[[gnu::always_inline]] inline V updated(V old, V result, Update update) {
  if (update == Update::assign) return result;
  return update == Update::add ? old + result : old - result;
}

// The inner loop: a tile of C, summed in registers. A short tile repeats its last row of A.
template <class T, Pairing How, int Rows, int Vectors>
void multiply_tile(const ConstView<T>& a, const T* b, const MatrixView<T>& c, Update update) {
  std::array<const T*, Rows> rows;
#pragma GCC unroll 6
  for (int i = 0; i < Rows; ++i) {
    const Index row = std::min<Index>(i, a.rows - 1);
    rows[i] = a.row(row);
    for (Index j = 0; j < Vectors * lanes<T>; j += 64 / sizeof(T))
      __builtin_prefetch(c.row(row) + j, 1);
  }
  std::array<std::array<Vector<T>, Vectors>, Rows> sums{};
  const Index step = a.col_stride;
  for (Index k = 0, at = 0; k < a.cols; ++k, at += step, b += Packed<T>::panel_width) {
    std::array<Vector<T>, Vectors> right;
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) right[v] = simd::load(b + v * lanes<T>);
#pragma GCC unroll 6
    for (int i = 0; i < Rows; ++i) {
      const Vector<T> left = simd::broadcast(rows[i][at]);
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) sums[i][v] += pair_values<How, T>(left, right[v]);
    }
  }
  const MatrixView<T> out = c;
  const Index last = out.cols - (Vectors - 1) * lanes<T>;
#pragma GCC unroll 6
  for (int i = 0; i < Rows; ++i) {
    if (i >= out.rows) break;
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      T* to = out.row(i) + v * lanes<T>;
      if (v + 1 < Vectors || last == lanes<T>) {
        simd::store(to, updated(simd::load(to), sums[i][v], update));
      } else {
        simd::store_first(to, updated(simd::load_first(to, last), sums[i][v], update), last);
      }
    }
  }
}

// Picks the narrowest tile that covers C.
template <class T, Pairing How, int Rows, int Vectors = Packed<T>::panel_vectors>
void multiply_panel(const ConstView<T>& a, const T* b, const MatrixView<T>& c, Update update) {
  if constexpr (Vectors > 1) {
    if (c.cols <= (Vectors - 1) * lanes<T>) {
      return multiply_panel<T, How, Rows, Vectors - 1>(a, b, c, update);
    }
  }
  multiply_tile<T, How, Rows, Vectors>(a, b, c, update);
}

// A few rows of A stay in the first-level cache while the panels stream from the second.
template <class T, Pairing How>
void multiply_block(ConstView<T> a, const T* panels, Index depth, MatrixView<T> c, Update update) {
  const Blocks row_blocks{a.rows, tile_rows};
  const Blocks col_blocks{c.cols, Packed<T>::panel_width};
  for (Index i = 0; i < row_blocks.count(); ++i) {
    const Range rows = row_blocks[i];
    const ConstView<T> left = a.middle_rows(rows.first, rows.count);
    for (Index j = 0; j < col_blocks.count(); ++j) {
      const Range cols = col_blocks[j];
      const MatrixView<T> out = c.block(rows.first, cols.first, rows.count, cols.count);
      const T* right = panels + cols.first * depth;
      if (rows.count == 1) {
        multiply_panel<T, How, 1>(left, right, out, update);
      } else {
        multiply_panel<T, How, tile_rows>(left, right, out, update);
      }
    }
  }
}

template <class T, Pairing How>
void multiply_packed(ConstView<T> a, typename Packed<T>::View b, MatrixView<T> c, Update update) {
  // Stepping across long rows would miss the cache at every step, so such an A is gathered first.
  const bool gather = a.col_stride > block_cols && c.cols > Packed<T>::panel_width;
  const Blocks row_blocks{a.rows, gather ? 96 : std::max<Index>(a.rows, 1)};
  const Blocks col_blocks{c.cols, block_cols * Index{sizeof(double) / sizeof(T)}};
  const Index slices = std::max<Index>(ceil_div(a.cols, block_depth), 1);
  Matrix<T> gathered = gather ? Matrix<T>(block_depth, row_blocks.size) : Matrix<T>();

  for (Index slice = 0; slice < slices; ++slice) {
    const Index first = a.cols * slice / slices;
    const Index depth = a.cols * (slice + 1) / slices - first;
    for (Index i = 0; i < row_blocks.count(); ++i) {
      const Range rows = row_blocks[i];
      ConstView<T> left = a.block(rows.first, first, rows.count, depth);
      if (gather) {
        const MatrixView<T> near = gathered.view().block(0, 0, depth, rows.count);
        copy(left.transposed(), near);
        left = near.transposed();
      }
      for (Index j = 0; j < col_blocks.count(); ++j) {
        const Range cols = col_blocks[j];
        const T* panels = b.data + cols.first * b.depth + first * Packed<T>::panel_width;
        multiply_block<T, How>(left, panels, b.depth,
                               c.block(rows.first, cols.first, rows.count, cols.count), update);
      }
    }
    if (update == Update::assign) update = Update::add;
  }
}

// A matrix times a vector has nothing to reuse, so A is read once, in the order of its memory.
template <class T>
void multiply_vector(ConstView<T> a, ConstView<T> b, MatrixView<T> c, Update update) {
  const Matrix<T> x(b);
  std::vector<T> y(a.rows);
  if (a.col_stride == 1) {
    for (Index i = 0; i < a.rows; ++i) y[i] = dot(a.row(i), x.data(), a.cols);
  } else {
    for (Index k = 0; k < a.cols; ++k) add_scaled(y.data(), x(k, 0), &a(0, k), a.rows);
  }
  for (Index i = 0; i < a.rows; ++i) {
    c(i, 0) = update == Update::assign ? y[i] : updated(c(i, 0), y[i], update);
  }
}

}  // namespace

template <class T>
void Packed<T>::resize(Index depth, Index cols) {
  const Index padded = round_up(cols, panel_width);
  if (panels_.size() < padded * depth) panels_ = Matrix<T>(padded, depth);
  depth_ = depth;
  cols_ = cols;
  if (padded > cols)
    std::fill_n(panels_.data() + (padded - panel_width) * depth, panel_width * depth, T{});
}

template <class T>
void Packed<T>::fill(Index first, ConstView<T> b) {
  for (Index j = 0; j < b.cols; j += panel_width) {
    const Index count = std::min(panel_width, b.cols - j);
    T* panel = panels_.data() + (first + j) * depth_;
    if (count == panel_width && b.col_stride == 1) {
      for (Index k = 0; k < depth_; ++k)
        std::copy_n(&b(k, j), panel_width, panel + k * panel_width);
    } else {
      copy(b.middle_cols(j, count), MatrixView<T>{panel, depth_, count, panel_width});
    }
  }
}

template <class T>
void multiply(ConstView<T> a, typename Packed<T>::View b, MatrixView<T> c, Update update,
              Pairing pairing) {
  with_pairing(pairing, [&]<Pairing How> { multiply_packed<T, How>(a, b, c, update); });
}

template <class T>
void multiply(ConstView<T> a, ConstView<T> b, MatrixView<T> c, Update update) {
  if (c.rows == 0 || c.cols == 0) return;
  if (c.cols <= 2 && (a.col_stride == 1 || a.row_stride == 1)) {
    for (Index j = 0; j < c.cols; ++j) {
      multiply_vector(a, b.middle_cols(j, 1), c.middle_cols(j, 1), update);
    }
    return;
  }
  Packed<T> packed;
  const Blocks col_blocks{c.cols, 4 * block_cols};
  for (Index j = 0; j < col_blocks.count(); ++j) {
    const Range cols = col_blocks[j];
    for (Index k = 0; k == 0 || k < a.cols; k += block_depth) {
      const Index depth = std::min(block_depth, a.cols - k);
      packed.assign(b.block(k, cols.first, depth, cols.count));
      multiply<T>(a.middle_cols(k, depth), packed.view(), c.middle_cols(cols.first, cols.count),
                  k > 0 && update == Update::assign ? Update::add : update);
    }
  }
}

template <class T>
void multiply(ConstView<T> a, ConstView<T> b, MatrixView<T> c, Update update, const Job& job) {
  const Blocks row_blocks{c.rows, 2 * block_cols};
  const Blocks col_blocks{c.cols, 2 * block_cols};
  const Index tasks = row_blocks.count() * col_blocks.count();
  parallel_for(job, tasks, Work(c.rows, c.cols + 4, a.cols), [&](Index task) {
    const Range rows = row_blocks[task / col_blocks.count()];
    const Range cols = col_blocks[task % col_blocks.count()];
    multiply<T>(a.middle_rows(rows.first, rows.count), b.middle_cols(cols.first, cols.count),
                c.block(rows.first, cols.first, rows.count, cols.count), update);
  });
}

template class Packed<float>;
template void multiply(ConstView<float>, Packed<float>::View, MatrixView<float>, Update, Pairing);
template void multiply(ConstView<float>, ConstView<float>, MatrixView<float>, Update);
template void multiply(ConstView<float>, ConstView<float>, MatrixView<float>, Update, const Job&);

template class Packed<double>;
template void multiply(ConstView<double>, Packed<double>::View, MatrixView<double>, Update,
                       Pairing);
template void multiply(ConstView<double>, ConstView<double>, MatrixView<double>, Update);
template void multiply(ConstView<double>, ConstView<double>, MatrixView<double>, Update,
                       const Job&);

}  // namespace dmx
