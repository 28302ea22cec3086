#include "kernels/kernel_columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/checks.hpp"
#include "kernels/gaussian_tile.hpp"
#include "linalg/vector.hpp"
#include "simd/elementwise.hpp"

namespace dmx {
namespace {

using Kind = Kernel::Kind;

// Replaces each vector of a tile with `function` of it.
template <class T, class Function>
void transform(MatrixView<T> tile, Function function) {
  for (Index i = 0; i < tile.rows; ++i) {
    T* row = tile.row(i);
    simd::for_each_vector<T>(tile.cols, [=](auto get, auto put) { put(row, function(get(row))); });
  }
}

template <class T>
void decay(MatrixView<T> distances, T gamma) {
  // An infinite distance must not meet a gamma of 0.
  const auto farthest = simd::broadcast(std::numeric_limits<T>::max());
  transform(distances, [=](auto distance) {
    return simd::exp_of_negative(-gamma * simd::min(distance, farthest));
  });
}

template <class T>
void require_finite_tile(ConstView<T> tile) {
  simd::Vector<T> zero_or_nan{};
  for (Index i = 0; i < tile.rows; ++i) {
    const T* row = tile.row(i);
    simd::for_each_vector<T>(tile.cols, [&](auto get, auto) { zero_or_nan += get(row) * T{}; });
  }
  require(simd::sum(zero_or_nan) == 0, kernel_overflows);
}

template <class T>
void look_up(const KernelRows<T>& rows, Range range, RowList columns, MatrixView<T> out) {
  rows.table().visit([&](const auto& view) {
    if constexpr (requires { view(0, 0); }) {
      for (Index i = 0; i < out.rows; ++i) {
        const Index row = rows.positions()[range.first + i];
        for (Index j = 0; j < out.cols; ++j) out(i, j) = static_cast<T>(view(row, columns[j]));
      }
    } else {
      refuse("a precomputed kernel matrix must be dense: sparse input is not supported");
    }
  });
}

}  // namespace

template <class T>
void KernelColumns<T>::assign(const KernelRows<T>& source, Range range) {
  size_ = range.count;
  if (source.space().is_precomputed()) {
    const auto first = source.positions().begin() + range.first;
    positions_.assign(first, first + range.count);
    return;
  }
  if (source.space().sparse) {
    sparse_.assign(source.sparse(), range);
  } else {
    dense_.assign(source.dense().middle_rows(range.first, range.count).transposed());
  }
  const auto first = source.squared_norms().begin() + range.first;
  squared_norms_.assign(first, first + range.count);
  largest_squared_norm_ = std::ranges::max(squared_norms_);
  squared_norms_.resize(round_up(size_, Packed<T>::panel_width));
}

template <class T>
void KernelColumns<T>::evaluate(const KernelRows<T>& rows, Range range, MatrixView<T> out) const {
  const KernelSpace& space = rows.space();
  if (space.is_precomputed()) return look_up(rows, range, positions_, out);

  // A short product is over while its part of the tile is in the first-level cache. A long one
  // needs many rows to pay for reading the columns.
  const Blocks parts{range.count, space.features <= short_product ? 12 : block_cols};
  const bool bounded = space.kernel.is(Kind::gaussian) || space.kernel.is(Kind::laplacian);
  for (Index p = 0; p < parts.count(); ++p) {
    const Range part = parts[p];
    const MatrixView<T> tile = out.middle_rows(part.first, part.count);
    evaluate(&space.kernel.terms().back(), rows, {range.first + part.first, part.count}, tile);
    if (!bounded) require_finite_tile<T>(tile);
  }
}

// Evaluates the kernel that ends at the term `last`, and gives that kernel's first term.
template <class T>
auto KernelColumns<T>::evaluate(const Term* last, const KernelRows<T>& rows, Range range,
                                MatrixView<T> out) const -> const Term* {
  if (last->kind < Kind::sum) {
    evaluate_term(*last, rows, range, out);
    return last;
  }
  const Term* first = evaluate(last - 1, rows, range, out);
  if (last->kind == Kind::scaled) {
    transform(out, [factor = static_cast<T>(last->constant)](auto v) { return factor * v; });
    return first;
  }
  Matrix<T> other(out.rows, out.cols);
  first = evaluate(first - 1, rows, range, other);
  const bool add = last->kind == Kind::sum;
  for (Index i = 0; i < out.rows; ++i) {
    simd::for_each_vector<T>(out.cols, [&](auto get, auto put) {
      const auto a = get(out.row(i));
      const auto b = get(other.row(i));
      put(out.row(i), add ? a + b : a * b);
    });
  }
  return first;
}

template <class T>
void KernelColumns<T>::evaluate_term(const Term& term, const KernelRows<T>& rows, Range range,
                                     MatrixView<T> out) const {
  const auto gamma = static_cast<T>(term.gamma.value_or(0));
  if (term.kind == Kind::gaussian) return evaluate_gaussian(gamma, rows, range, out);
  if (term.kind == Kind::laplacian) {
    pair(rows, range, out, Pairing::absolute_difference);
    return decay(out, gamma);
  }
  pair(rows, range, out, Pairing::product);
  if (term.kind == Kind::linear) return;
  if (term.kind == Kind::cosine) return divide_by_norms(rows, range, out);
  transform(out, [=, coef0 = static_cast<T>(term.constant)](auto v) { return gamma * v + coef0; });
  for (Index i = 0; i < out.rows; ++i) {
    if (term.kind == Kind::sigmoid) {
      apply_tanh(out.row(i), out.cols);
    } else {
      apply_power(out.row(i), out.cols, term.degree);
    }
  }
}

// |x - y|^2 = |x|^2 + |y|^2 - 2 <x, y> is twice as quick as taking differences, but errs by some
// ulp of the norms. That shows only between near neighbours that are both far from the centre.
template <class T>
void KernelColumns<T>::evaluate_gaussian(T gamma, const KernelRows<T>& rows, Range range,
                                         MatrixView<T> out) const {
  constexpr T farthest_exponent = sizeof(T) == 8 ? 4096 : 64;
  const T* row_norms = rows.squared_norms().data() + range.first;
  const T largest = *std::max_element(row_norms, row_norms + range.count);
  if (!(gamma * std::min(largest, largest_squared_norm_) <= farthest_exponent &&
        std::isfinite(4 * (largest + largest_squared_norm_)))) {
    pair(rows, range, out, Pairing::squared_difference);
    return decay(out, gamma);
  }
  const Bell<T> bell(gamma);
  const T* column_norms = squared_norms_.data();
  if (!rows.space().sparse && rows.space().features <= short_product) {
    return gaussian_tile<T>(bell, rows.dense().middle_rows(range.first, range.count), row_norms,
                            dense_.view(), column_norms, out);
  }
  pair(rows, range, out, Pairing::product);
  for (Index i = 0; i < out.rows; ++i) {
    T* row = out.row(i);
    const T norm = row_norms[i];
    const auto closeness = [=](auto product, auto other) { return product - (norm + other) / 2; };
    constexpr Index lanes = simd::lanes<T>;
    std::array<simd::Vector<T>, 6> some;
    Index j = 0;
    for (; j + 6 * lanes <= out.cols; j += 6 * lanes) {
      for (Index v = 0, at = j; v < 6; ++v, at += lanes) {
        some[v] = closeness(simd::load(row + at), simd::load(column_norms + at));
      }
      some = bell(some);
      for (Index v = 0; v < 6; ++v) simd::store(row + j + v * lanes, some[v]);
    }
    simd::for_each_vector<T>(out.cols - j, [=](auto get, auto put) {
      put(row + j, bell(std::array{closeness(get(row + j), get(column_norms + j))})[0]);
    });
  }
}

template <class T>
void KernelColumns<T>::divide_by_norms(const KernelRows<T>& rows, Range range,
                                       MatrixView<T> out) const {
  const auto inverse_norm = [](T square) { return square > 0 ? 1 / std::sqrt(square) : 0; };
  std::vector<T> factors(squared_norms_.size());
  std::ranges::transform(squared_norms_, factors.begin(), inverse_norm);
  for (Index i = 0; i < out.rows; ++i) {
    const T factor = inverse_norm(rows.squared_norms()[range.first + i]);
    for (Index j = 0; j < out.cols; ++j) out.row(i)[j] *= factor * factors[j];
  }
}

template <class T>
void KernelColumns<T>::pair(const KernelRows<T>& rows, Range range, MatrixView<T> out,
                            Pairing pairing) const {
  if (rows.space().sparse) return sparse_.pair(rows.sparse(), range, out, pairing);
  if (pairing == Pairing::product) {
    return rows.nonzeros().multiply(rows.dense(), range, dense_.view(), out);
  }
  multiply<T>(rows.dense().middle_rows(range.first, range.count), dense_.view(), out,
              Update::assign, pairing);
}

template <class T>
std::vector<KernelColumns<T>> pack_columns(const KernelSpace& space, const Table& table,
                                           RowList rows, const Job& job) {
  const Blocks blocks{std::ssize(rows), block_cols};
  std::vector<KernelColumns<T>> packed(blocks.count());
  const int members = team_size(job, blocks.count(), Work(blocks.total, row_cost(table) + 8, 32));
  std::vector<KernelRows<T>> prepared(members, KernelRows<T>(space));
  run_team(job, members, blocks.count(), [&](Index block, int member) {
    prepared[member].assign(table, rows.subspan(blocks[block].first, blocks[block].count));
    packed[block].assign(prepared[member], prepared[member].all());
  });
  return packed;
}

template class KernelColumns<float>;
template class KernelColumns<double>;
template std::vector<KernelColumns<float>> pack_columns(const KernelSpace&, const Table&, RowList,
                                                        const Job&);
template std::vector<KernelColumns<double>> pack_columns(const KernelSpace&, const Table&, RowList,
                                                         const Job&);

}  // namespace dmx
