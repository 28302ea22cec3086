#include "kernel_solvers/feature_passes.hpp"

#include <algorithm>
#include <array>

#include "linalg/vector.hpp"

namespace dmx {
namespace {

// Up to this many vectors, dot products are quicker than a packed matrix product.
constexpr Index max_unpacked_vectors = 2;

// to = the rows times their factors, summed. Six go in each pass over it.
template <class T>
void combine_rows(T* to, ConstView<T> factors, ConstView<T> rows) {
  std::fill_n(to, rows.cols, T{});
  for (Index first = 0; first < rows.rows; first += 6) {
    std::array<T, 6> f{};
    std::array<const T*, 6> r{};
    for (Index k = 0; k < 6; ++k) {
      r[k] = rows.row(std::min(first + k, rows.rows - 1));
      if (first + k < rows.rows) f[k] = factors(first + k, 0);
    }
    simd::for_each_vector<T>(rows.cols, [=](auto get, auto put) {
      put(to, (get(to) + f[0] * get(r[0]) + f[1] * get(r[1]) + f[2] * get(r[2])) +
                  (f[3] * get(r[3]) + f[4] * get(r[4]) + f[5] * get(r[5])));
    });
  }
}

}  // namespace

template <class T>
Matrix<double> FeaturePasses<T>::run(const Matrix<double>& vectors, Index extra,
                                     std::span<const double> centre,
                                     const std::function<void(Index, double*)>& transform) const {
  const Index m = landmarks_.size();
  const Index given = vectors.rows();
  const Index count = given + extra;
  const Matrix<T> coefficients(product(vectors, landmarks_.whitening, job_).view());
  const Packed<T> packed(coefficients.view().transposed());
  const std::vector<double>& weights = training_.subset.weights;
  const double heaviest = std::ranges::max(weights);
  const Blocks parts = LandmarkTiles::segments(training_.size(), count * m);
  Matrix<double> sums(parts.count() * count, m, 0.0);
  Matrix<T> strip_sums(parts.count() * count, m);
  Matrix<double> totals(parts.count(), count + 8, 0.0);  // Padded, to share no cache line.
  std::vector<double> shifts(count);
  for (Index t = 0; t < given; ++t)
    shifts[t] = dot(centre.data(), vectors.row(t), std::ssize(centre));

  tiles_.for_each_strip(training_.rows(), parts, job_, [&](const StripOf<T>& strip) {
    const simd::FlushSubnormals flush;
    Matrix<T> factors(strip.rows.count, count, T{});
    std::vector<double> values(count);
    if (given > max_unpacked_vectors)
      multiply<T>(strip.values, packed.view(), factors.view().middle_cols(0, given));
    for (Index i = 0; i < strip.rows.count; ++i) {
      for (Index t = 0; t < given && given <= max_unpacked_vectors; ++t) {
        factors(i, t) = dot(strip.values.row(i), coefficients.row(t), m);
      }
      for (Index t = 0; t < count; ++t) values[t] = factors(i, t) - shifts[t];
      if (transform) transform(strip.rows.first + i, values.data());
      const double share = weights[strip.rows.first + i] / heaviest;
      for (Index t = 0; t < count; ++t) {
        factors(i, t) = static_cast<T>(share * values[t]);
        totals(strip.segment, t) += factors(i, t);
      }
    }
    const MatrixView<T> own = strip_sums.view().middle_rows(strip.segment * count, count);
    if (count > 2 * max_unpacked_vectors)
      multiply<T>(factors.view().transposed(), strip.values, own);
    for (Index t = 0; t < count && count <= 2 * max_unpacked_vectors; ++t) {
      combine_rows<T>(own.row(t), factors.view().middle_cols(t, 1), strip.values);
    }
    double* const total = sums.row(strip.segment * count);
    for (Index k = 0; k < count * m; ++k) total[k] += own.data[k];
  });
  for (Index segment = 1; segment < parts.count(); ++segment) {
    add_scaled(sums.data(), 1.0, sums.row(segment * count), count * m);
    add_scaled(totals.data(), 1.0, totals.row(segment), count);
  }
  scale(sums.data(), heaviest, count * m);
  Matrix<double> result =
      product(sums.view().middle_rows(0, count), landmarks_.whitening.view().transposed(), job_);
  // About the centre a total is zero but for rounding, which a ridge system would amplify.
  for (Index t = 0; t < count; ++t) {
    add_scaled(result.row(t), -heaviest * totals(0, t), centre.data(), std::ssize(centre));
  }
  return result;
}

template class FeaturePasses<float>;
template class FeaturePasses<double>;

}  // namespace dmx
