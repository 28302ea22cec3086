// With a fixed basis, one tridiagonal reduction of its system gives every row's leverage at every
// ridge term.
#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel_solvers/nystroem_system.hpp"
#include "kernel_solvers/search_trials.hpp"
#include "linalg/tridiagonal.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

double largest_target(const Targets& targets, Index rows) {
  double largest = std::numeric_limits<double>::min();
  std::vector<double> row(targets.count());
  for (Index i = 0; i < rows; ++i) {
    targets.read(i, row.data());
    for (const double value : row) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

// The features in the frame of the reduction, and the fits of all alphas side by side.
Readout readout_of(const ReducedSystem& system, const Tridiagonal& reduced,
                   const ShiftedSystems& shifted, Index alphas, const Job& job) {
  const Index m = reduced.size();
  Matrix<double> rotated = system.right_side();
  const Index width = rotated.cols();
  reduced.apply_q_transposed(rotated, job);
  Matrix<double> both(m, m + alphas * width, 0.0);
  for (Index j = 0; j < m; ++j) both(j, j) = 1;
  for (Index a = 0; a < alphas; ++a) {
    if (!shifted.is_definite(a)) continue;
    copy(shifted.solve(a, rotated).view(), both.view().middle_cols(m + a * width, width));
  }
  reduced.apply_q(both, m, job);
  return system.readout(both.view().middle_cols(0, m), both.view().middle_cols(m, alphas * width),
                        job);
}

// Of each alpha, over all rows.
std::vector<TrialScore> score(const SearchProblem& problem, const Basis& basis,
                              const Readout& readout, const ShiftedSystems& shifted, double unit,
                              const Job& job) {
  const WeightedSubset& subset = problem.subset;
  const Index m = basis.size();
  const Index width = problem.targets.count();
  const Index alphas = (readout.map.cols() - m) / width;
  const double total = subset.total_weight();
  const Blocks parts = BasisTiles::segments(subset.size());
  std::vector<TrialScore> scores(parts.count() * alphas);
  const auto visit = [&](const Strip& strip) {
    const Matrix<double> targets = problem.targets.rows(strip.rows);
    Matrix<double> features(m, strip.rows.count);
    copy(strip.values.middle_cols(0, m).transposed(), features.view());
    std::vector<double> residuals(width);
    for (Index a = 0; a < alphas; ++a) {
      std::vector<double> leverages(strip.rows.count);
      shifted.add_quadratic_forms(a, features, leverages.data());
      for (Index i = 0; i < strip.rows.count; ++i) {
        const Index row = strip.rows.first + i;
        const double left = readout.share_left(subset.weights[row], leverages[i]);
        for (Index j = 0; j < width; ++j) {
          residuals[j] = (targets(i, j) - strip.values(i, m + a * width + j)) / left;
        }
        scores[strip.segment * alphas + a].add(
            subset.weights[row], total, {targets.row(i), targets.row(i + 1)}, residuals.data(),
            unit, problem.classes == nullptr ? -1 : problem.classes->of_row[row]);
      }
    }
  };
  readout.for_each_strip(BasisTiles(basis, readout.map, job), {problem.X, subset.rows}, parts, job,
                         visit);
  for (Index k = alphas; k < std::ssize(scores); ++k) {
    TrialScore& sum = scores[k % alphas];
    sum = {sum.error + scores[k].error, sum.hits + scores[k].hits, sum.all + scores[k].all};
  }
  scores.resize(alphas);
  return scores;
}

}  // namespace

SearchResult search_reduced(const SearchProblem& problem, const SearchGrid& grid, Index rank,
                            const Job& job) {
  const std::vector<Candidate> candidates = candidates_of(problem, grid, job);
  const Targets& targets = problem.targets;
  Training training{problem.X, problem.subset, candidates[0].space};
  const double unit = largest_target(targets, training.size());
  BestTrial best;
  const Trials trials = try_widths(candidates, 1, job, [&](Index c, const Job&) {
    training.space = candidates[c].space;
    const Basis basis = choose_basis(training, rank, targets.count(), grid.seed, job);
    const ReducedSystem system(basis, problem.X, problem.subset, targets, problem.form, job);
    const std::vector<double> alphas =
        list_alphas(grid, system.trace() / static_cast<double>(training.size()));
    const Index count = std::ssize(alphas);
    job.require_memory(40.0 * static_cast<double>((basis.size() + 96) * count * targets.count()),
                       "the fits of all alphas", "try fewer at a time");
    const Tridiagonal reduced(system.matrix(), job);
    const ShiftedSystems shifted(reduced, alphas);
    const std::vector<TrialScore> scores =
        score(problem, basis, readout_of(system, reduced, shifted, count, job), shifted, unit, job);

    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    std::vector<SearchTrial> own;
    for (Index a = 0; a < count; ++a) {
      own.push_back({candidates[c].family, candidates[c].gamma, alphas[a], none, none});
      if (!shifted.is_definite(a) || alphas[a] < least_alpha(system.trace())) continue;
      scores[a].write(own.back(), targets.count(), unit, problem.classes != nullptr);
      best.offer(scores[a].error, {c, a});
    }
    return own;
  });
  const auto [candidate, alpha] = best.place();
  training.space = candidates[candidate].space;
  return {summary_of(grid, trials, best, problem.subset.size()),
          std::move(training),
          trials[candidate][alpha].alpha,
          {}};
}

}  // namespace dmx
