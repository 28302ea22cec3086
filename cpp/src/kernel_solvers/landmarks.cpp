#include "kernel_solvers/landmarks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "base/columns.hpp"
#include "base/priority_draw.hpp"
#include "kernel_solvers/landmark_tiles.hpp"
#include "kernel_solvers/row_space.hpp"
#include "kernel_solvers/rp_cholesky.hpp"
#include "linalg/triangular.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

// Estimated peak memory, in doubles. Each landmark has a column of the candidates' Cholesky factor,
// or later of a few m x m matrices, and a share of the strips, the sums and the packed rows.
constexpr double square_matrices = 9;
constexpr double strip_values_per_landmark = 4000;
constexpr double values_per_landmark_and_output = 100;
constexpr double copies_of_landmarks = 8;
// Each row has its index and weights, and its targets and their residuals.
constexpr double values_per_row = 3;
constexpr double values_per_row_and_output = 2;

double nystroem_bytes(Index rank, FitSize size) {
  const auto m = static_cast<double>(rank);
  const auto outputs = static_cast<double>(size.outputs);
  const double per_landmark = square_matrices * m + strip_values_per_landmark +
                              values_per_landmark_and_output * outputs +
                              copies_of_landmarks * static_cast<double>(size.cols);
  const double per_row = values_per_row + values_per_row_and_output * outputs;
  return sizeof(double) * (m * per_landmark + static_cast<double>(size.rows) * per_row);
}

std::optional<Index> rank_that_fits(Index below, FitSize size, const Job& job) {
  for (const Index rank : {2000, 1000, 500, 200, 100, 50, 20, 10}) {
    if (rank < below && job.has_memory(nystroem_bytes(rank, size))) return rank;
  }
  return std::nullopt;
}

// The pivots of a QR factorisation of the rows, which never forms their inner products.
std::optional<Landmarks> landmarks_with_axes(const Training& candidates, Index rank,
                                             const Job& job) {
  const KernelRows<double> prepared(candidates.space, candidates.X, candidates.subset.rows);
  RowSpace span = RowSpace::of(Matrix<double>(prepared.dense()), rank, 0x1p-48, job);
  const Index m = std::ssize(span.rows);
  if (m == 0) return std::nullopt;
  Symmetric<double> unit(m);
  std::vector<double> lengths(m);
  for (Index i = 0; i < m; ++i) {
    lengths[i] = span.triangle(i, i);
    for (Index j = i; j < m; ++j) unit(i, j) = span.triangle(i, j) / lengths[i];
  }
  std::vector<double> origin(m);
  if (candidates.space.scaling.centre.empty()) {
    const std::vector<double> mean = weighted_means(prepared.dense(), candidates.subset.weights);
    for (Index i = 0; i < m; ++i) origin[i] = dot(span.axes.row(i), mean.data(), span.axes.cols());
  }
  return Landmarks{candidates.space,
                   candidates.X,
                   pick(candidates.subset.rows, span.rows),
                   inverse_root(unit, lengths, job),
                   std::move(span.axes),
                   std::move(origin)};
}

// Each column is judged on its own scale.
bool lies_along(const Matrix<double>& axes, const double* row, const double* features) {
  const Index d = axes.cols();
  std::vector<double> rest(row, row + d);
  std::vector<double> terms(d);
  for (Index k = 0; k < axes.rows(); ++k) {
    for (Index j = 0; j < d; ++j) {
      rest[j] -= features[k] * axes(k, j);
      terms[j] += std::abs(features[k] * axes(k, j));
    }
  }
  return std::ranges::equal(rest, terms,
                            [](double left, double all) { return std::abs(left) <= 1e-11 * all; });
}

}  // namespace

Matrix<double> Landmarks::feature_map() const {
  return has_axes() ? identity(size()) : Matrix<double>(whitening.view().transposed());
}

bool needs_axes(const Training& candidates, Index rank, const Job& job) {
  constexpr Index few_columns = 256;
  return candidates.space.kernel.is(Kernel::Kind::linear) &&
         (candidates.X.cols() <= std::min(rank, few_columns) ||
          ColumnScales::of(candidates, rank, job).are_graded());
}

Landmarks choose_landmarks(const DrawCandidates& draw, Index rank, Index rows, std::uint64_t seed,
                           const Job& job, Axes axes) {
  rank = std::min(rank, rows);
  const Index count = candidates_for(rank);
  Random random(seed);
  const auto choose = [&](const Training& candidates) {
    if (axes == Axes::allowed && needs_axes(candidates, rank, job)) {
      if (auto found = landmarks_with_axes(candidates, rank, job)) return std::move(*found);
    }
    return rp_cholesky(candidates, rank, random, job);
  };
  Landmarks landmarks = choose(draw(count, nullptr).value());
  // If the candidates run out, rare rows may still lie outside their span.
  for (bool more = count < rows; more && landmarks.size() < rank;) {
    if (landmarks.has_axes() && landmarks.size() == landmarks.axes.cols()) break;
    const std::optional<Training> candidates = draw(count, &landmarks);
    if (!candidates) break;
    const Index before = landmarks.size();
    landmarks = choose(*candidates);
    more = candidates->size() == before + count && landmarks.size() > before;
  }
  return landmarks;
}

Landmarks choose_landmarks(const Training& training, Index rank, Index outputs, std::uint64_t seed,
                           const Job& job, Axes axes) {
  const WeightedSubset& subset = training.subset;
  check_rank(rank);
  require_nystroem_memory(
      std::min(rank, subset.size()),
      {subset.size(), training.space.is_precomputed() ? 1 : training.X.cols(), outputs}, job);
  const auto draw = [&](Index count, const Landmarks* known) -> std::optional<Training> {
    if (known == nullptr) {
      return Training{training.X, stand_ins(subset, count, seed), training.space};
    }
    const auto drawn =
        PriorityDraw::of(weights_outside_span(*known, training.X, subset, job), count, seed);
    if (drawn.places.empty()) return std::nullopt;
    WeightedSubset both{known->rows, std::vector<double>(known->size() + drawn.places.size(), 1)};
    for (const Index i : drawn.places) both.rows.push_back(subset.rows[i]);
    return Training{training.X, std::move(both), training.space};
  };
  return choose_landmarks(draw, rank, subset.size(), seed, job, axes);
}

std::vector<double> weights_outside_span(const Landmarks& landmarks, const Table& X,
                                         const WeightedSubset& subset, const Job& job) {
  std::vector<double> weights = subset.weights;
  Stage stage(job, "looking for rows outside the landmarks' span",
              static_cast<double>(subset.size()));
  const LandmarkTiles tiles(landmarks, landmarks.feature_map(), job);
  tiles.for_each_strip({X, subset.rows}, job, [&](const Strip& strip) {
    for (Index i = 0; i < strip.rows.count; ++i) {
      const double* features = strip.values.row(i);
      if (landmarks.has_axes() ? lies_along(landmarks.axes, strip.prepared.dense().row(i), features)
                               : dot(features, features, landmarks.size()) >=
                                     (1 - 1e-9) * strip.prepared.self_kernel(i))
        weights[strip.rows.first + i] = 0;
    }
    stage.advance(static_cast<double>(strip.rows.count));
  });
  return weights;
}

std::vector<Index> sort_landmarks(const Landmarks& landmarks, Matrix<double>& coefficients,
                                  const std::function<Index(Index)>& position) {
  std::vector<Index> order = sequence(landmarks.size());
  std::ranges::sort(order, {}, [&](Index j) { return position(landmarks.rows[j]); });
  coefficients = pick_rows(coefficients, order);
  return pick(landmarks.rows, order);
}

void check_rank(Index rank) {
  require(rank >= 1, "rank is ", rank, ", but must be at least 1");
}

Kernel nystroem_kernel(const Kernel& kernel) {
  return definite_form(kernel, "the Nystroem approximation (rank)");
}

void require_nystroem_memory(Index rank, FitSize size, const Job& job) {
  const double bytes = nystroem_bytes(rank, size);
  if (job.has_memory(bytes)) return;
  const std::optional<Index> lower = rank_that_fits(rank, size, job);
  job.require_memory(bytes, message("a Nystroem approximation at rank ", rank),
                     lower ? message("take rank=", *lower) : "fit on fewer rows");
}

std::string suggest_rank(FitSize size, std::string_view other_fit, const Job& job) {
  const std::optional<Index> rank = rank_that_fits(size.rows, size, job);
  if (!rank) return "fit on fewer rows";
  return message("pass rank=", *rank, other_fit.empty() ? "" : " to ", other_fit,
                 " to fit them all by a low-rank (Nystroem) approximation");
}

}  // namespace dmx
