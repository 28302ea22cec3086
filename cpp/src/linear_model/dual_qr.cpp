#include "linear_model/dual_qr.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/rows.hpp"
#include "linalg/qr.hpp"
#include "linear_model/system.hpp"

namespace dmx::linear_model {
namespace {

// X is scaled to about 1, and squares must not underflow.
constexpr double smallest = 1e-130;

Matrix<double> copy_of(const CentredRows& rows, std::span<const double> last, const Job& job) {
  const RowStream stream = rows.by_rows();
  job.require_memory(8 * static_cast<double>(stream.rows) * static_cast<double>(stream.cols) +
                         2 * NormalFactor::bytes(stream.rows),
                     "solving so ill-conditioned a table", "rescale its columns, or raise alpha");
  Matrix<double> all(stream.rows, stream.cols + 1);
  stream.for_each_block(
      {stream.rows, 16}, 1, job, [&](Index, Range row, ConstView<double> values, const Job&) {
        *std::copy_n(values.row(0), stream.cols, all.row(row.first)) = last[row.first];
      });
  return all;
}

std::vector<double> noise_of(std::span<const double> norms, std::span<const double> last) {
  std::vector<double> noise(norms.begin(), norms.end());
  noise.push_back(std::sqrt(dot(last.data(), last.data(), std::ssize(last))));
  scale(noise.data(), 0x1p-48, std::ssize(noise));
  return noise;
}

Matrix<double> unpivoted(const Matrix<double>& pivoted, std::span<const Index> order) {
  Matrix<double> result(pivoted.rows(), pivoted.cols());
  for (Index i = 0; i < result.rows(); ++i) {
    for (Index j = 0; j < result.cols(); ++j) result(i, order[j]) = pivoted(i, j);
  }
  return result;
}

}  // namespace

DualQr::DualQr(const CentredRows& rows, std::span<const double> norms, std::span<const double> last,
               double tolerance, const Job& job)
    : qr_(copy_of(rows, last, job), std::max(tolerance, smallest), noise_of(norms, last), job),
      r_factor_(unpivoted(qr_.rows(), qr_.order())) {}

Matrix<double> DualQr::solve(ConstView<double> y, double shift, const Job& job) const {
  Matrix<double> z(rank(), y.cols);
  const WeightedRows rows{r_factor_.view().transposed()};
  const Blocks groups{rank() > 0 ? y.cols : 0, std::max<Index>(rank(), 64)};
  for (Index g = 0; g < groups.count(); ++g) {
    const auto [first, count] = groups[g];
    const Solution solution = System::primal({rows, y.middle_cols(first, count), false}, job)
                                  ->solve(shift, sequence(count), job);
    for (Index k = 0; k < count; ++k) {
      for (Index j = 0; j < rank(); ++j) z(j, first + k) = solution.coefficients(k, j).high;
    }
  }
  const Matrix<double> coefficients = qr_.times_q(z, job);
  return Matrix<double>(coefficients.view().middle_rows(0, coefficients.rows() - 1));
}

// R stays on top, so that its large rows never mix with its small ones.
NormalFactor DualQr::factor(double shift, const Job& job) const {
  const Index n = r_factor_.cols();
  Matrix<double> square(n, n, 0.0);
  copy(qr_.rows().view(), square.view().middle_rows(0, rank()));
  Matrix<double> ridge(n, n, 0.0);
  for (Index i = 0; i < n; ++i) ridge(i, i) = std::max(std::sqrt(shift), smallest);
  absorb_rows(square, ridge, job);
  return NormalFactor::by_triangle(square, qr_.order(), std::vector(n, 1.0), job);
}

}  // namespace dmx::linear_model
