#include "kernel_solvers/landmarks.hpp"

#include <algorithm>
#include <utility>

#include "base/checks.hpp"
#include "base/priority_draw.hpp"
#include "kernel_solvers/landmark_tiles.hpp"
#include "kernel_solvers/rp_cholesky.hpp"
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

}  // namespace

Landmarks choose_landmarks(const DrawCandidates& draw, Index rank, Index rows, std::uint64_t seed,
                           const Job& job) {
  rank = std::min(rank, rows);
  const Index count = candidates_for(rank);
  Random random(seed);
  Landmarks landmarks = rp_cholesky(draw(count, nullptr).value(), rank, random, job);
  // If the candidates run out, rare rows may still lie outside their span.
  for (bool more = count < rows; more && landmarks.size() < rank;) {
    const std::optional<Training> candidates = draw(count, &landmarks);
    if (!candidates) break;
    const Index before = landmarks.size();
    landmarks = rp_cholesky(*candidates, rank, random, job);
    more = candidates->size() == before + count && landmarks.size() > before;
  }
  return landmarks;
}

Landmarks choose_landmarks(const Training& training, Index rank, Index outputs, std::uint64_t seed,
                           const Job& job) {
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
  return choose_landmarks(draw, rank, subset.size(), seed, job);
}

std::vector<double> weights_outside_span(const Landmarks& landmarks, const Table& X,
                                         const WeightedSubset& subset, const Job& job) {
  std::vector<double> weights = subset.weights;
  Stage stage(job, "looking for rows outside the landmarks' span",
              static_cast<double>(subset.size()));
  const LandmarkTiles tiles(landmarks, landmarks.whitening.view().transposed(), job);
  tiles.for_each_strip({X, subset.rows}, job, [&](const Strip& strip) {
    for (Index i = 0; i < strip.rows.count; ++i) {
      const double projected = dot(strip.values.row(i), strip.values.row(i), landmarks.size());
      if (projected >= (1 - 1e-9) * strip.prepared.self_kernel(i))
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
