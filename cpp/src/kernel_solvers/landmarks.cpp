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

// The factor of the candidates, or later a few square matrices, and the rows' own bookkeeping.
double bytes_at_rank(Index rank, FitSize size) {
  const auto m = static_cast<double>(rank);
  const auto outputs = static_cast<double>(size.outputs);
  return 8 * (m * (9 * m + 4000 + 100 * outputs + 8 * static_cast<double>(size.cols)) +
              static_cast<double>(size.rows) * (3 + 2 * outputs));
}

std::optional<Index> rank_that_fits(Index below, FitSize size, const Job& job) {
  for (const Index rank : {2000, 1000, 500, 200, 100, 50, 20, 10}) {
    if (rank < below && job.has_memory(bytes_at_rank(rank, size))) return rank;
  }
  return std::nullopt;
}

}  // namespace

Basis choose_basis(const DrawCandidates& draw, Index rank, Index rows, std::uint64_t seed,
                   const Job& job) {
  rank = std::min(rank, rows);
  const Index count = candidates_for(rank);
  Random random(seed);
  Basis basis = pivot_at_random(draw(count, nullptr).value(), rank, random, job);
  // If the candidates run out, rare rows may still lie outside their span.
  for (bool more = count < rows; more && basis.size() < rank;) {
    const std::optional<Training> candidates = draw(count, &basis);
    if (!candidates) break;
    const Index before = basis.size();
    basis = pivot_at_random(*candidates, rank, random, job);
    more = candidates->size() == before + count && basis.size() > before;
  }
  return basis;
}

Basis choose_basis(const Training& training, Index rank, Index outputs, std::uint64_t seed,
                   const Job& job) {
  const WeightedSubset& subset = training.subset;
  check_rank(rank, training.space.kernel);
  require_rank_memory(
      std::min(rank, subset.size()),
      {subset.size(), training.space.is_precomputed() ? 1 : training.X.cols(), outputs}, job);
  const auto draw = [&](Index count, const Basis* known) -> std::optional<Training> {
    if (known == nullptr) {
      return Training{training.X, stand_ins(subset, count, seed), training.space};
    }
    const auto drawn =
        PriorityDraw::of(weights_outside(*known, training.X, subset, job), count, seed);
    if (drawn.places.empty()) return std::nullopt;
    WeightedSubset both{known->rows, std::vector<double>(known->size() + drawn.places.size(), 1)};
    for (const Index i : drawn.places) both.rows.push_back(subset.rows[i]);
    return Training{training.X, std::move(both), training.space};
  };
  return choose_basis(draw, rank, subset.size(), seed, job);
}

std::vector<double> weights_outside(const Basis& basis, const Table& X,
                                    const WeightedSubset& subset, const Job& job) {
  std::vector<double> weights = subset.weights;
  Stage stage(job, "looking for rows outside the basis", static_cast<double>(subset.size()));
  const BasisTiles tiles(basis, basis.root.view().transposed(), job);
  tiles.for_each_strip({X, subset.rows}, job, [&](const Strip& strip) {
    for (Index i = 0; i < strip.rows.count; ++i) {
      const double within = dot(strip.values.row(i), strip.values.row(i), basis.size());
      if (within >= (1 - 1e-9) * strip.prepared.self_kernel(i)) weights[strip.rows.first + i] = 0;
    }
    stage.advance(static_cast<double>(strip.rows.count));
  });
  return weights;
}

std::vector<Index> sort_terms(const Basis& basis, Matrix<double>& coefficients,
                              const std::function<Index(Index)>& position) {
  std::vector<Index> order = sequence(basis.size());
  std::ranges::sort(order, {}, [&](Index term) { return position(basis.rows[term]); });
  coefficients = pick_rows(coefficients, order);
  return pick(basis.rows, order);
}

void check_rank(Index rank, const Kernel& kernel) {
  require(rank >= 1, "rank is ", rank, ", but must be at least 1");
  require_definite(kernel, "a fit with a rank");
}

void require_rank_memory(Index rank, FitSize size, const Job& job) {
  const double bytes = bytes_at_rank(rank, size);
  if (job.has_memory(bytes)) return;
  const std::optional<Index> lower = rank_that_fits(rank, size, job);
  job.require_memory(bytes, message("a fit at rank ", rank),
                     lower ? message("take rank=", *lower) : "fit on fewer rows");
}

std::string remedy_by_rank(FitSize size, std::string_view other_fit, const Job& job) {
  const std::optional<Index> rank = rank_that_fits(size.rows, size, job);
  if (!rank) return "fit on fewer rows";
  return message("pass rank=", *rank, other_fit.empty() ? "" : " to ", other_fit,
                 " for a low-rank fit of them all");
}

}  // namespace dmx
