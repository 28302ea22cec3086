#include "kernels/packed_rows.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/radial_tile.hpp"

namespace dmx {
namespace {

template <class T>
bool is_short(const RowCopy<T>& rows) {
  return !rows.is_sparse && rows.features <= short_product;
}

}  // namespace

template <class T>
void PackedRows<T>::assign(const RowCopy<T>& source, Range range) {
  if (source.is_sparse) {
    sparse_.assign(source.sparse(), range);
  } else {
    dense_.assign(source.dense().middle_rows(range.first, range.count).transposed());
  }
  const auto first = source.squared_norms.begin() + range.first;
  squared_norms_.assign(first, first + range.count);
  largest_squared_norm_ = std::ranges::max(squared_norms_);
  squared_norms_.resize(round_up(range.count, Packed<T>::panel_width));
}

template <class T>
void PackedRows<T>::evaluate(const Kernel::Term& term, const RowCopy<T>& rows, Range range,
                             MatrixView<T> out) const {
  const auto gamma = static_cast<T>(term.gamma.value_or(0));
  switch (traits_of(term.kind).measure) {
    case Measure::squared_euclidean:
      if (!products_keep_digits(gamma, rows, range)) {
        pair(rows, range, out, Pairing::squared_difference);
      } else if (term.kind == Kernel::Kind::gaussian) {
        return evaluate_smooth(GaussianFunction<T>(gamma), rows, range, out);
      } else if (term.kind == Kernel::Kind::matern && term.degree > 1) {
        return evaluate_smooth(MaternFunction<T>(gamma, term.degree), rows, range, out);
      } else {
        squared_distances(rows, range, out);
      }
      break;
    case Measure::inner_product:
      pair(rows, range, out, Pairing::product);
      break;
    case Measure::cosine:
      pair(rows, range, out, Pairing::product);
      divide_by_norms(rows, range, out);
      break;
    case Measure::manhattan:
      pair(rows, range, out, Pairing::absolute_difference);
      break;
    case Measure::chi_squared:
      pair(rows, range, out, Pairing::chi_squared);
      break;
    case Measure::harmonic:
      pair(rows, range, out, Pairing::harmonic);
      break;
    case Measure::none:
      break;
  }
  apply_kernel(term, out);
}

// |x - y|^2 = |x|^2 + |y|^2 - 2 <x, y> is twice as quick as taking differences, but errs by some
// ulp of the norms. That shows only between near neighbours that are both far from the centre.
template <class T>
bool PackedRows<T>::products_keep_digits(T gamma, const RowCopy<T>& rows, Range range) const {
  constexpr T farthest_exponent = sizeof(T) == 8 ? 4096 : 64;
  const T* norms = rows.squared_norms.data() + range.first;
  const T largest = *std::max_element(norms, norms + range.count);
  return gamma * std::min(largest, largest_squared_norm_) <= farthest_exponent &&
         std::isfinite(4 * (largest + largest_squared_norm_));
}

// For a function whose slope in the squared distance is bounded, so that it takes that error as is.
template <class T>
template <class Function>
void PackedRows<T>::evaluate_smooth(Function function, const RowCopy<T>& rows, Range range,
                                    MatrixView<T> out) const {
  const T* row_norms = rows.squared_norms.data() + range.first;
  if (is_short(rows)) {
    return radial_tile<T>(function, rows.dense().middle_rows(range.first, range.count), row_norms,
                          dense_.view(), squared_norms_.data(), out);
  }
  pair(rows, range, out, Pairing::product);
  radial_of_products(function, row_norms, squared_norms_.data(), out);
}

// For a function with a cusp at 0, where a square root would turn that error into half the digits.
// A row with a near neighbour in the tile takes differences after all.
template <class T>
void PackedRows<T>::squared_distances(const RowCopy<T>& rows, Range range,
                                      MatrixView<T> out) const {
  if (is_short(rows)) return pair(rows, range, out, Pairing::squared_difference);
  constexpr T near = T{1} / 1024;
  pair(rows, range, out, Pairing::product);
  for (Index i = 0; i < out.rows; ++i) {
    T* row = out.row(i);
    const T norm = rows.squared_norms[range.first + i];
    simd::Vector<T> least_margin{};
    simd::for_each_vector<T>(out.cols, [&](auto get, auto put) {
      const auto norms = norm + get(squared_norms_.data());
      const auto square = norms - 2 * get(row);
      least_margin = simd::min(least_margin, square - near * norms);
      put(row, square);
    });
    if (simd::smallest(least_margin) < 0) {
      pair(rows, {range.first + i, 1}, out.middle_rows(i, 1), Pairing::squared_difference);
    }
  }
}

template <class T>
void PackedRows<T>::divide_by_norms(const RowCopy<T>& rows, Range range, MatrixView<T> out) const {
  const auto inverse_norm = [](T square) { return square > 0 ? 1 / std::sqrt(square) : 0; };
  std::vector<T> factors(squared_norms_.size());
  std::ranges::transform(squared_norms_, factors.begin(), inverse_norm);
  for (Index i = 0; i < out.rows; ++i) {
    const T factor = inverse_norm(rows.squared_norms[range.first + i]);
    for (Index j = 0; j < out.cols; ++j) out.row(i)[j] *= factor * factors[j];
  }
}

template <class T>
void PackedRows<T>::pair(const RowCopy<T>& rows, Range range, MatrixView<T> out,
                         Pairing pairing) const {
  if (rows.is_sparse) return sparse_.pair(rows.sparse(), range, out, pairing);
  if (pairing == Pairing::product) {
    return rows.nonzeros.multiply(rows.dense(), range, dense_.view(), out);
  }
  multiply<T>(rows.dense().middle_rows(range.first, range.count), dense_.view(), out,
              Update::assign, pairing);
}

template class PackedRows<float>;
template class PackedRows<double>;

}  // namespace dmx
