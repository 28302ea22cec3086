#include "auto_kernel/sensitivity.hpp"

#include <numeric>

#include "auto_kernel/posterior.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/product.hpp"
#include "linalg/vector.hpp"

namespace dmx::auto_kernel {
namespace {

constexpr Index most_directions = 8;
// Directions combine only the features of the largest weights.
constexpr Index most_combined = 128;
constexpr Index most_judged_scores = 16;
constexpr Index most_shuffled_rows = 128;

// A row for each score.
Matrix<double> block_coefficients(const Hyperparameters& learned, const Matrix<double>& points,
                                  const LearningBlock& block, const Job& job) {
  const Normals sites =
      block.outcomes.is_probit ? block.sites : gaussian_sites(block.outcomes, learned.noise);
  const Matrix<double> coefficients =
      solve_posterior(learned.kernel, {points, {0, points.cols()}}, sites, job).coefficients;
  const Index scores = std::min(coefficients.cols(), most_judged_scores);
  return Matrix<double>(coefficients.view().middle_cols(0, scores).transposed());
}

// Up to a constant, the gradient at x is the sum of coefficient(k) slope(k) (x - point k).
Matrix<double> gradient_products(const Hyperparameters& learned, const Matrix<double>& points,
                                 RowList combined, const LearningBlock& block, const Job& job) {
  const Index n = points.cols();
  const Index size = std::ssize(combined);
  const Matrix<double> coefficients = block_coefficients(learned, points, block, job);
  Matrix<double> values(n, n);
  Matrix<double> slopes(n, n);
  distances<double>(learned.kernel, points, points, values);
  apply_shape<double>(learned.kernel.shape, values, slopes);
  Matrix<double> products(size, size, 0.0);
  for (Index c = 0; c < coefficients.rows(); ++c) {
    Matrix<double> weighted(size + 1, n);
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < size; ++j) weighted(j, i) = coefficients(c, i) * points(combined[j], i);
      weighted(size, i) = coefficients(c, i);
    }
    Matrix<double> gradients = product(weighted, slopes, job);
    for (Index j = 0; j < size; ++j) {
      const double unit = std::sqrt(learned.kernel.weights[combined[j]]);
      for (Index i = 0; i < n; ++i) {
        gradients(j, i) = unit * (gradients(size, i) * points(combined[j], i) - gradients(j, i));
      }
    }
    const ConstView<double> own = gradients.view().middle_rows(0, size);
    multiply<double>(own, own.transposed(), products, Update::add);
  }
  return products;
}

}  // namespace

Directions gradient_directions(const Hyperparameters& learned, ConstView<double> points,
                               const std::vector<LearningBlock>& blocks, const Job& job) {
  const ArdKernel& kernel = learned.kernel;
  std::vector<Index> combined = sequence(kernel.features() - kernel.codes, kernel.codes);
  std::ranges::stable_sort(combined, std::greater(), [&](Index j) { return kernel.weights[j]; });
  const Index size = std::min<Index>(std::ssize(combined), most_combined);
  if (size < 2) return {};
  combined.resize(size);
  std::vector<Matrix<double>> parts(blocks.size());
  const Index rows = std::ssize(blocks[0].rows);
  const int members = team_size(job, std::ssize(blocks), Work(blocks.size(), rows, rows, rows));
  run_team(job, members, std::ssize(blocks), [&](Index b, int) {
    parts[b] = gradient_products(learned, pick_points<double>(points, blocks[b].rows), combined,
                                 blocks[b], job.split(members));
  });
  Matrix<double> sum(size, size, 0.0);
  for (const Matrix<double>& part : parts) add_scaled(sum.data(), 1.0, part.data(), sum.size());
  const Eigensystem system = symmetric_eigensystem(sum);
  const double mean =
      std::reduce(system.values.begin(), system.values.end()) / static_cast<double>(size);
  // Rounding alone would choose the directions in which nothing changes.
  const Index rank =
      std::ranges::count_if(system.values, [=](double value) { return value > 1e-6 * mean; });
  if (!(mean > 0)) return {};

  Directions found{Matrix<double>(std::min(rank, most_directions), kernel.features(), 0.0), {}};
  for (Index k = 0; k < found.projection.rows(); ++k) {
    const Index place = size - 1 - k;
    for (Index j = 0; j < size; ++j) {
      found.projection(k, combined[j]) =
          system.vectors(j, place) * std::sqrt(kernel.weights[combined[j]]);
    }
    found.weights.push_back(std::sqrt(system.values[place] / mean) / 2);
  }
  return found;
}

std::vector<double> permutation_importances(const Hyperparameters& learned,
                                            ConstView<double> points, const LearningBlock& block,
                                            const Job& job) {
  const ArdKernel& kernel = learned.kernel;
  const Matrix<double> own = pick_points<double>(points, block.rows);
  const Matrix<double> coefficients = block_coefficients(learned, own, block, job);
  const Index n = own.cols();
  const Index count = std::min(n, most_shuffled_rows);
  Matrix<double> before(count, n);
  distances<double>(kernel, own.view().middle_cols(0, count), own, before);
  Matrix<double> values = before;
  apply_shape<double>(kernel.shape, values);

  std::vector<double> importances(kernel.features());
  parallel_for(job, kernel.features(), Work(kernel.features(), count, n, 64), [&](Index j) {
    const ArdKernel alone{kernel.shape, j < kernel.codes ? 1 : 0, {kernel.weights[j]}};
    const ConstView<double> feature = own.view().middle_rows(j, 1);
    Matrix<double> parts(2, n);
    for (Index i = 0; i < count; ++i) {
      // The block is in random order, so its next row is as good as any.
      const std::array pair{own(j, i), own(j, (i + 1) % n)};
      if (pair[0] == pair[1]) continue;
      distances<double>(alone, {pair.data(), 1, 2}, feature, parts);
      double* change = parts.row(0);
      for (Index k = 0; k < n; ++k)
        change[k] = std::max(before(i, k) - change[k], 0.0) + parts(1, k);
      apply_shape<double>(kernel.shape, parts.view().middle_rows(0, 1));
      add_scaled(change, -1.0, values.row(i), n);
      change[i] = 0;  // Its own term fits its noise.
      for (Index c = 0; c < coefficients.rows(); ++c) {
        importances[j] +=
            block.outcomes.weights[i] * std::pow(dot(change, coefficients.row(c), n), 2);
      }
    }
  });
  return importances;
}

}  // namespace dmx::auto_kernel
