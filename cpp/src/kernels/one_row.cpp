#include "kernels/one_row.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/checks.hpp"
#include "kernels/kernel_rows.hpp"
#include "linalg/vector.hpp"
#include "simd/elementwise.hpp"
#include "simd/exp.hpp"

namespace dmx {
namespace {

using Kind = Kernel::Kind;

// exp(-gamma times the sum of `measure` of the differences), for each row of the basis.
template <class Measure>
void decay(const KernelSpace& space, const double* x, ConstView<double> basis, double* out,
           Measure measure) {
  const double* scale = space.scale.data();
  // Lanes beyond the row hold zeros, which must not be divided by. Nor must a subnormal stand in,
  // since a program that is linked with fast math reads it as zero.
  const auto divisor = [](auto scales) { return scales == 0 ? simd::broadcast(1.0) : scales; };
  for (Index j = 0; j < basis.rows; ++j) {
    simd::Vector<double> sum{};
    simd::for_each_vector<double>(basis.cols, [&](auto get, auto) {
      const auto difference = get(x) - get(basis.row(j));
      sum += measure(space.scale.empty() ? difference : difference / divisor(get(scale)));
    });
    out[j] = std::min(simd::sum(sum), std::numeric_limits<double>::max());
  }
  const double gamma = *space.kernel.terms()[0].gamma;
  simd::for_each_vector<double>(
      basis.rows, [=](auto get, auto put) { put(out, simd::exp_of_negative(-gamma * get(out))); });
}

void of_products(const Kernel::Term& term, const double* x, ConstView<double> basis, double* out) {
  for (Index j = 0; j < basis.rows; ++j) {
    out[j] = *term.gamma * dot(x, basis.row(j), basis.cols) + term.constant;
  }
  if (term.kind == Kind::sigmoid) {
    apply_tanh(out, basis.rows);
  } else {
    apply_power(out, basis.rows, term.degree);
  }
  require(all_finite(out, basis.rows), kernel_overflows);
}

}  // namespace

bool reads_directly(const KernelSpace& space) {
  const std::vector<Kernel::Term>& terms = space.kernel.terms();
  return !space.sparse && terms.size() == 1 && terms[0].takes_gamma() &&
         (space.kernel.ignores_shifts() || (space.centre.empty() && space.scale.empty()));
}

Matrix<double> kernel_row(const KernelSpace& space, const Table& table, Index row,
                          ConstView<double> basis, const Job& job) {
  std::vector<double> x(table.cols());
  read_row(table, row, x.data());
  Matrix<double> values(1, basis.rows);
  const Kernel::Term& term = space.kernel.terms()[0];
  const Blocks blocks{basis.rows, ceil_div(1 << 16, basis.cols)};
  parallel_for(job, blocks, Work(basis.rows, basis.cols + 32, 4), [&](Range terms) {
    const ConstView<double> part = basis.middle_rows(terms.first, terms.count);
    double* out = values.data() + terms.first;
    if (term.kind == Kind::gaussian) {
      decay(space, x.data(), part, out, [](auto difference) { return difference * difference; });
    } else if (term.kind == Kind::laplacian) {
      decay(space, x.data(), part, out, [](auto difference) { return simd::abs(difference); });
    } else {
      of_products(term, x.data(), part, out);
    }
  });
  return values;
}

}  // namespace dmx
