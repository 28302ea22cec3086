#include "cluster/manifolds/separation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cluster/manifolds/histogram.hpp"
#include "cluster/manifolds/trial_flats.hpp"

namespace dmx::cluster {
namespace {

constexpr Index draws_per_task = 6;
constexpr Index draws_per_batch = 36;
constexpr Index max_batches = 100;

// A draw is clean if it starts in the cluster and its neighbours stay there, as a quarter or more
// do. This many batches miss the smallest cluster once in a hundred times.
Index batches_needed(Index points, Index least_rows) {
  const double clean = 0.25 * static_cast<double>(least_rows) / static_cast<double>(points);
  return ceil_div(static_cast<Index>(std::log(0.01) / std::log1p(-clean)), draws_per_batch);
}

// The batches look in turn for clusters of a quarter of the points, a sixteenth, and so on.
Index rows_sought(Index points, Index least_rows, Index batch) {
  int sizes = 1;
  while (points >> (2 * sizes) > least_rows) ++sizes;
  return std::max(points >> (2 * (1 + batch % sizes)), least_rows);
}

struct Candidate {
  double square = unlimited;
  Flat flat = {};
};

// For each dimension, the drawn flat that holds `sought` points within the least distance.
std::vector<Candidate> best_draws(Cloud cloud, Packed<double>::View packed, Index sought,
                                  FlatSearch& search) {
  const Index scored = std::min(cloud.cols, std::max<Index>(512, 32 * cloud.cols / sought));
  const Index rank = sought * scored / cloud.cols;
  const double tries =
      std::min(4 * static_cast<double>(cloud.cols) / static_cast<double>(sought), 256.0);
  const Matrix<Index> positions =
      draw_neighbours(cloud, draws_per_batch, search.max_dim, tries, search.random);
  const Blocks tasks{draws_per_batch, draws_per_task};
  std::vector<std::vector<Candidate>> found(tasks.count(),
                                            std::vector<Candidate>(search.max_dim + 1));
  const Work work(draws_per_batch, scored, search.max_dim + 1, cloud.rows + 16);
  parallel_for(search.job, tasks.count(), work, [&](Index task) {
    const TrialFlats draws(cloud,
                           positions.view().middle_rows(tasks[task].first, tasks[task].count));
    draws.measure(
        packed.middle_cols(0, scored), [&](Index draw, Index k, std::span<double> squares) {
          Candidate& best = found[task][k];
          const auto nearer = [bound = best.square](double square) { return square < bound; };
          if (std::ranges::count_if(squares, nearer) <= rank) return;
          best = {order_statistic({squares.begin(), squares.end()}, rank), draws.flat(draw, k)};
        });
  });
  for (Index task = 1; task < tasks.count(); ++task) {
    for (Index k = 0; k <= search.max_dim; ++k) {
      if (found[task][k].square < found[0][k].square) found[0][k] = std::move(found[task][k]);
    }
  }
  return std::move(found[0]);
}

// A drawn flat is tilted by the noise of its few points, so it is fit to those near it first.
std::optional<Separation> refit_and_threshold(Cloud cloud, const Flat& drawn, Index sought,
                                              const FlatSearch& search) {
  const Index k = drawn.dimension;
  sought = std::max(sought, 3 * (k + 1));
  if (sought >= cloud.cols) return std::nullopt;
  std::vector<double> distances = drawn.distances(cloud);
  Pca pca;
  for (const double slack : {1.0, 1.3, 1.3}) {
    const double bound = slack * order_statistic(distances, sought - 1);
    pca = Pca::of(cloud, positions_within(distances, bound), k, search.job);
    distances = pca.flat.distances(cloud);
  }
  const std::optional<double> cut = separating_threshold(pca, distances, search.least_rows);
  if (!cut) return std::nullopt;
  return Separation{k, positions_within(distances, *cut)};
}

}  // namespace

bool FlatSearch::out_of_time() {
  if (job.out_of_time()) termination = Termination::time_limit;
  return termination == Termination::time_limit;
}

std::optional<double> separating_threshold(const Pca& pca, std::span<const double> distances,
                                           Index least_rows) {
  const Index size = std::ssize(distances);
  const Index k = pca.flat.dimension;
  least_rows = std::max(least_rows, 3 * (k + 1));
  if (size <= least_rows) return std::nullopt;
  // A few far outliers would crowd all else into one bin, and so would a cluster that is thin.
  const std::vector<double> values(distances.begin(), distances.end());
  const double whole =
      1.01 * order_statistic(values, size - 1 - std::min(size / 50, least_rows / 2));
  const auto fitted = std::clamp(static_cast<Index>(pca.mass), least_rows, size);
  const double close = 16 * order_statistic(values, fitted / 2);
  for (const double range : {close, whole}) {
    if (range != whole && 2 * range > whole) continue;
    Histogram histogram{std::max(range / Histogram::bins, pca.min_length())};
    histogram.add(distances);
    if (const std::optional<double> cut = minimum_error_threshold(histogram, k, least_rows))
      return cut;
  }
  return std::nullopt;
}

std::optional<Separation> find_separation(Cloud cloud, FlatSearch& search) {
  if (cloud.cols <= search.least_rows) return std::nullopt;
  const Packed<double> packed(cloud);
  const Index needed = std::max<Index>(batches_needed(cloud.cols, search.least_rows), 2);
  for (Index batch = 0; batch < std::min(needed, max_batches); ++batch) {
    if (batch > 0 && search.out_of_time()) return std::nullopt;
    const Index sought = rows_sought(cloud.cols, search.least_rows, batch);
    for (const Candidate& drawn : best_draws(cloud, packed.view(), sought, search)) {
      if (auto found = refit_and_threshold(cloud, drawn.flat, sought, search)) return found;
    }
  }
  if (needed > max_batches && !search.out_of_time()) {
    search.termination = Termination::iteration_limit;
  }
  return std::nullopt;
}

}  // namespace dmx::cluster
