#include "kernel_solvers/ridge_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "base/checks.hpp"
#include "kernel_solvers/search_trials.hpp"
#include "linalg/tridiagonal.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Widths that run side by side share the memory of so many n x n matrices, or so many bytes if that
// is more.
constexpr double concurrent_matrices = 3;
constexpr double least_concurrent_bytes = 64e6;
// For `Work`, a width is estimated at 4 n^2 (n + this) operations: the reduction, and the kernel.
constexpr double kernel_cost = 200;

// The rows that are searched, and the best trial on them so far.
class LooSearch {
 public:
  LooSearch(const SearchProblem& problem, const SearchGrid& grid) : problem_(problem), grid_(grid) {
    const auto groups = problem.classes != nullptr
                            ? problem.classes->members()
                            : std::vector<std::vector<Index>>{sequence(problem.subset.size())};
    const std::vector<Index> drawn = stratified_draw(groups, grid.max_rows, grid.seed);
    subset_ = problem.subset.part(drawn);
    targets_ = Matrix<double>(subset_.size(), problem.targets.count());
    for (Index i = 0; i < targets_.rows(); ++i) problem.targets.read(drawn[i], targets_.row(i));
    if (problem.classes != nullptr) classes_ = pick(problem.classes->of_row, drawn);
    for (Index i = 0; i < targets_.size(); ++i) {
      unit_ = std::max(unit_, std::abs(targets_.data()[i]));
    }
  }

  const WeightedSubset& subset() const { return subset_; }

  // Beside its matrix, a width holds two strips of Q and a batch of solutions.
  double bytes_per_width() const {
    const Index columns = 3 * block_cols + 6 * targets_.cols() + 4 * std::ssize(grid_.alphas) + 64;
    return Symmetric<double>::bytes(subset_.size()) +
           sizeof(double) * static_cast<double>(subset_.size() * columns);
  }

  std::vector<SearchTrial> try_width(Index position, const Candidate& candidate, const Job& job) {
    const Training training{problem_.X, subset_, candidate.space};
    RidgeSystem system(training, targets_, problem_.form);
    const Tridiagonal tridiagonal(system.build(job), job);
    const std::vector<double> alphas = list_alphas(grid_, system.magnitude());
    const ShiftedSystems shifted(tridiagonal, alphas);
    const Matrix<double> diagonals = shifted.inverse_diagonals(job);
    Matrix<double> rotated = system.right_hand_side();
    tridiagonal.apply_q_transposed(rotated, job);

    const Index n = rotated.rows();
    const Index outputs = rotated.cols();
    std::vector<SearchTrial> trials;
    const Blocks batches{std::ssize(alphas), ceil_div(block_cols, outputs)};
    for (Index batch = 0; batch < batches.count(); ++batch) {
      const Range part = batches[batch];
      Matrix<double> solutions(n, part.count * outputs);
      const auto solution = [&](Index a) {
        return solutions.view().middle_cols((a - part.first) * outputs, outputs);
      };
      for (Index a = part.first; a < part.end(); ++a) {
        copy(shifted.solve(a, rotated).view(), solution(a));
      }
      tridiagonal.apply_q(solutions, n, job);
      for (Index a = part.first; a < part.end(); ++a) {
        trials.push_back(
            {candidate.family, candidate.gamma, alphas[a], not_a_number, not_a_number});
        if (!shifted.is_definite(a)) continue;
        const std::span diagonal(diagonals.row(a), n);
        score(trials.back(), {position, a}, system.loo_residuals(solution(a), diagonal, alphas[a]));
      }
    }
    return trials;
  }

  const BestTrial& best() const { return best_; }
  const Matrix<double>& best_residuals() const { return best_residuals_; }

 private:
  void score(SearchTrial& trial, const std::pair<Index, Index>& place, Matrix<double> residuals) {
    const double total = subset_.total_weight();
    TrialScore sum;
    for (Index i = 0; i < residuals.rows(); ++i) {
      sum.add(subset_.weights[i], total, {targets_.row(i), targets_.row(i + 1)}, residuals.row(i),
              unit_, classes_.empty() ? -1 : classes_[i]);
    }
    sum.write(trial, residuals.cols(), unit_, !classes_.empty());
    const std::scoped_lock lock(mutex_);
    if (best_.offer(sum.error, place)) best_residuals_ = std::move(residuals);
  }

  const SearchProblem& problem_;
  const SearchGrid& grid_;
  WeightedSubset subset_;
  Matrix<double> targets_;
  std::vector<int> classes_;
  double unit_ = std::numeric_limits<double>::min();

  std::mutex mutex_;
  BestTrial best_;
  Matrix<double> best_residuals_;
};

// The reduction is bound by memory and gains little from threads, so widths run side by side.
int widths_at_once(const LooSearch& search, Index widths, const Job& job) {
  const auto n = static_cast<double>(search.subset().size());
  const double bytes = search.bytes_per_width();
  job.require_memory(bytes, message("a hyperparameter search on ", search.subset().size(), " rows"),
                     "lower max_search_rows");
  const double wanted =
      std::max(concurrent_matrices * sizeof(double) * n * n, least_concurrent_bytes);
  const double room = std::min(wanted, job.memory_limit());
  const auto fitting = std::max<Index>(static_cast<Index>(room / bytes), 1);
  return team_size(job, std::min(widths, fitting), Work(widths, n, n, n + kernel_cost, 4));
}

}  // namespace

SearchResult search_exact(const SearchProblem& problem, const SearchGrid& grid, const Job& job) {
  const std::vector<Candidate> candidates = candidates_of(problem, grid, job);
  Training best{problem.X, problem.subset, candidates[0].space};
  require_ridge_memory(best, problem.targets.count(), job);
  LooSearch search(problem, grid);
  const Trials trials =
      try_widths(candidates, widths_at_once(search, std::ssize(candidates), job), job,
                 [&](Index c, const Job& own) { return search.try_width(c, candidates[c], own); });
  const auto [candidate, alpha] = search.best().place();
  best.space = candidates[candidate].space;
  return {summary_of(grid, trials, search.best(), search.subset().size()), std::move(best),
          trials[candidate][alpha].alpha,
          search.subset().scatter(search.best_residuals(), problem.X.rows(), not_a_number)};
}

}  // namespace dmx
