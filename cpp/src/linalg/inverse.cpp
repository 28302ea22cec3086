#include "linalg/inverse.hpp"

#include <cmath>

#include "linalg/triangular.hpp"
#include "linalg/vector.hpp"

namespace dmx {

// With R = inverse(sqrt(D)) inverse(L), the inverse is R'R. Narrow strips of R's columns skip most
// of the zeros above its diagonal.
template <class T>
Matrix<T> inverse_of(const Ldlt<T>& factored, const Job& job) {
  constexpr Index strip_cols = 64;
  const simd::FlushSubnormals flush;
  const Symmetric<T>& factors = factored.factors();
  const Index n = factors.size();
  const Index stride = odd_stride(n, 64 / sizeof(T));
  Matrix<T> storage(2 * n, stride);
  const MatrixView<T> upper = storage.view().block(0, 0, n, n);
  const MatrixView<T> root = storage.view().block(n, 0, n, n);
  std::vector<T> scales(n);
  for (Index i = 0; i < n; ++i) {
    std::copy_n(&factors(i, i), n - i, &upper(i, i));
    std::fill_n(root.row(i), n, T{});
    root(i, i) = 1;
    scales[i] = 1 / std::sqrt(factors(i, i));
  }
  Matrix<T> inverse(n, n);
  const Blocks strips{n, strip_cols};
  for (Index s = 0; s < strips.count(); ++s) {
    job.checkpoint();
    const auto [first, count] = strips[s];
    const Index rest = n - first;
    const MatrixView<T> strip = root.block(first, first, rest, count);
    solve_lower<T>(upper.block(first, first, rest, rest), strip);
    for (Index i = 0; i < rest; ++i) scale(strip.row(i), scales[first + i], count);
    const MatrixView<T> columns = inverse.view().block(0, first, first + count, count);
    multiply<T>(root.block(first, 0, rest, first + count).transposed(), strip, columns);
    copy(columns.middle_rows(0, first).transposed(), inverse.view().block(first, 0, count, first));
  }
  return inverse;
}

template Matrix<float> inverse_of(const Ldlt<float>&, const Job&);
template Matrix<double> inverse_of(const Ldlt<double>&, const Job&);

}  // namespace dmx
