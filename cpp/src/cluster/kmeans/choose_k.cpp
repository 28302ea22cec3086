// Chooses the number of clusters for k-means by the mean silhouette coefficient (Rousseeuw, 1987).
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/checks.hpp"
#include "cluster/fitting.hpp"
#include "cluster/kmeans/seeding.hpp"
#include "models/tree.hpp"
#include "neighbors/metric.hpp"

namespace dmx {
namespace cluster {
namespace {

struct Labelling {
  std::vector<int> labels;
  std::vector<double> sizes;

  Labelling(std::vector<int> of_rows, Index clusters)
      : labels(std::move(of_rows)), sizes(clusters) {
    for (const int label : labels) ++sizes[label];
  }

  // A row alone in its cluster has 0.
  double silhouette(Index i, const double* distances) const {
    constexpr std::size_t ways = 4;  // Sums that do not wait for one another.
    std::vector<double> sums(ways * sizes.size());
    for (std::size_t j = 0; j < labels.size(); ++j)
      sums[ways * labels[j] + j % ways] += distances[j];
    double own = 0;
    double next = std::numeric_limits<double>::infinity();
    for (int c = 0; c < std::ssize(sizes); ++c) {
      const double sum = std::accumulate(&sums[ways * c], &sums[ways * c] + ways, 0.0);
      if (c == labels[i]) {
        own = sum / (sizes[c] - 1);
      } else if (sizes[c] > 0) {
        next = std::min(next, sum / sizes[c]);
      }
    }
    if (std::isinf(next)) return std::numeric_limits<double>::quiet_NaN();
    return sizes[labels[i]] == 1 || next == own ? 0 : (next - own) / std::max(next, own);
  }
};

// One pass over the distances serves all labellings.
std::vector<double> mean_silhouettes(const Matrix<double>& rows,
                                     const std::vector<Labelling>& labellings, const Job& job) {
  const Index size = rows.rows();
  const DistanceColumns columns(Metric::euclidean, rows);
  Matrix<double> values(size, std::ssize(labellings));
  Stage stage(job, "silhouettes", static_cast<double>(size));
  const Work work(size, size, rows.cols() + 16 * values.cols());
  parallel_for(job, Blocks{size, 24}, work, [&](Range part) {
    Matrix<double> distances(part.count, size);
    columns.measure(rows.view().middle_rows(part.first, part.count), 0, distances);
    for (Index i = part.first; i < part.end(); ++i) {
      for (Index k = 0; k < values.cols(); ++k) {
        values(i, k) = labellings[k].silhouette(i, distances.row(i - part.first));
      }
    }
    stage.advance(static_cast<double>(part.count));
  });
  return weighted_means(values, std::vector<double>(size, 1.0));
}

std::vector<Index> checked_candidates(std::vector<Index> candidates, Index rows) {
  if (candidates.empty()) {
    require(rows >= 3, "X has ", rows, " rows, but choosing k needs at least 3");
    return sequence(std::min<Index>(rows - 2, 9), 2);
  }
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  for (const Index k : candidates) check_cluster_count(k, rows);
  return candidates;
}

}  // namespace
}  // namespace cluster

ChoiceOfK choose_k(const Table& X, const ChooseKOptions& options, const Context& context) {
  using namespace cluster;
  const Job job(context);
  require_dense("X", X);
  check_table("X", X, job);
  require(options.max_silhouette_rows >= 2, "max_silhouette_rows is ", options.max_silhouette_rows,
          ", but must be at least 2");
  Random random(options.seed);
  const std::vector<Index> drawn =
      draw_distinct(X.rows(), {}, std::min(options.max_silhouette_rows, X.rows()), random);

  ChoiceOfK choice;
  std::vector<Labelling> labellings;
  const std::vector<Index> candidates = checked_candidates(options.candidates, X.rows());
  {
    Stage stage(job, "trying numbers of clusters", static_cast<double>(candidates.size()));
    for (const Index k : candidates) {
      if (!labellings.empty() && job.out_of_time()) {
        choice.termination = Termination::time_limit;
        break;
      }
      const PartitionSummary fit =
          fit_kmeans(X, {.n_clusters = k, .seed = options.seed, .standardize = options.standardize},
                     job.nested())
              .summary;
      if (fit.termination == Termination::time_limit) choice.termination = fit.termination;
      require(k == 1 || fit.occupied > 1, "X has too few distinct rows to choose k: all are equal");
      choice.candidates.push_back(k);
      choice.inertia.push_back(fit.inertia);
      labellings.emplace_back(pick(fit.labels, drawn), k);
      stage.advance(1);
      job.checkpoint();
    }
  }

  const Scaling scaling = Scaling::of(X, {}, options.standardize, job);
  const Matrix<double> rows = pick_rows(X, drawn);
  const MetricSpace space(Metric::euclidean, rows, {}, scaling.scale, job);
  choice.silhouette = mean_silhouettes(space.prepare(rows, {0, rows.rows()}, job), labellings, job);
  std::size_t best = 0;
  for (std::size_t k = 1; k < labellings.size(); ++k) {
    const double top = std::isnan(choice.silhouette[best]) ? -2 : choice.silhouette[best];
    if (choice.silhouette[k] > top) best = k;
  }
  choice.best = choice.candidates[best];
  return choice;
}

}  // namespace dmx
