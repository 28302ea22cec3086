#include "kernels/ridge_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <tuple>
#include <utility>

#include "base/checks.hpp"
#include "kernels/search_candidates.hpp"
#include "linalg/tridiagonal.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// The rows that are searched, and the best trial on them so far.
class Search {
 public:
  Search(const SearchProblem& problem, const SearchGrid& grid) : problem_(problem), grid_(grid) {
    const auto groups = problem.classes != nullptr
                            ? problem.classes->members()
                            : std::vector<std::vector<Index>>{sequence(problem.sample.size())};
    const std::vector<Index> drawn = stratified_draw(groups, grid.max_rows, grid.seed);
    sample_ = problem.sample.subset(drawn);
    targets_ = pick_rows(problem.targets, drawn);
    if (problem.classes != nullptr) classes_ = pick(problem.classes->of_row, drawn);
    for (Index i = 0; i < targets_.size(); ++i) {
      unit_ = std::max(unit_, std::abs(targets_.data()[i]));
    }
  }

  const Sample& sample() const { return sample_; }

  // Beside its matrix, a width holds two strips of Q and a batch of solutions.
  double bytes_a_width() const {
    const Index columns = 3 * block_cols + 6 * targets_.cols() + 4 * std::ssize(grid_.alphas) + 64;
    return Symmetric<double>::bytes(sample_.size()) +
           8 * static_cast<double>(sample_.size() * columns);
  }

  std::vector<SearchTrial> try_width(Index position, const Candidate& candidate, const Job& job) {
    const Training training{problem_.X, sample_, candidate.space};
    RidgeSystem system(training, targets_, problem_.form);
    const Tridiagonal reduced(system.build(job), job);
    const std::vector<double> alphas = list_alphas(grid_, system.magnitude());
    const ShiftedSystems shifted(reduced, alphas);
    const Matrix<double> diagonals = shifted.inverse_diagonals(job);
    Matrix<double> rotated = system.right_side();
    reduced.apply_q_transposed(rotated, job);

    const Index n = rotated.rows();
    const Index width = rotated.cols();
    std::vector<SearchTrial> trials;
    const Blocks batches{std::ssize(alphas), ceil_div(block_cols, width)};
    for (Index batch = 0; batch < batches.count(); ++batch) {
      const Range part = batches[batch];
      Matrix<double> solutions(n, part.count * width);
      const auto solution = [&](Index a) {
        return solutions.view().middle_cols((a - part.first) * width, width);
      };
      for (Index a = part.first; a < part.end(); ++a) {
        copy(shifted.solve(a, rotated).view(), solution(a));
      }
      reduced.apply_q(solutions, n, job);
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

  /// The positions of the best candidate and of its best alpha.
  std::pair<Index, Index> best() const {
    require(best_residuals_.size() > 0,
            "no setting could be solved: the kernel matrix is not positive semi-definite, or every "
            "alpha is lost in its rounding");
    return best_;
  }
  const Matrix<double>& best_residuals() const { return best_residuals_; }

 private:
  void score(SearchTrial& trial, const std::pair<Index, Index>& place, Matrix<double> residuals) {
    const double total = sample_.total_weight();
    double error = 0;  // In units of the largest target, so that it ranks targets of any size.
    double hits = 0;
    for (Index i = 0; i < residuals.rows(); ++i) {
      Index largest = 0;
      const auto fitted = [&](Index j) { return targets_(i, j) - residuals(i, j); };
      for (Index j = 0; j < residuals.cols(); ++j) {
        error += sample_.weights[i] / total * std::pow(residuals(i, j) / unit_, 2);
        if (fitted(j) > fitted(largest)) largest = j;
      }
      if (!classes_.empty() && largest == classes_[i]) hits += sample_.weights[i];
    }
    if (!std::isfinite(error)) return;
    trial.error = error / static_cast<double>(residuals.cols()) * unit_ * unit_;
    if (!classes_.empty()) trial.hit_rate = hits / total;

    const std::scoped_lock lock(mutex_);
    if (std::tie(error, place) >= std::tie(best_error_, best_)) return;
    best_error_ = error;
    best_ = place;
    best_residuals_ = std::move(residuals);
  }

  const SearchProblem& problem_;
  const SearchGrid& grid_;
  Sample sample_;
  Matrix<double> targets_;
  std::vector<int> classes_;
  double unit_ = std::numeric_limits<double>::min();

  std::mutex mutex_;
  double best_error_ = std::numeric_limits<double>::infinity();
  std::pair<Index, Index> best_;
  Matrix<double> best_residuals_;
};

// The reduction is bound by memory and gains little from threads, so widths run side by side: as
// many as fit in three full matrices.
int widths_at_once(const Search& search, Index widths, const Job& job) {
  const auto n = static_cast<double>(search.sample().size());
  const double bytes = search.bytes_a_width();
  job.require_memory(bytes, message("a search of ", search.sample().size(), " rows"),
                     "lower max_search_rows");
  const double room = std::min(std::max(3 * 8 * n * n, 64e6), job.memory_limit());
  const auto fitting = std::max<Index>(static_cast<Index>(room / bytes), 1);
  return team_size(job, std::min(widths, fitting), Work(widths, n, n, n + 200, 4));
}

}  // namespace

SearchResult search_ridge(const SearchProblem& problem, const SearchGrid& grid, const Job& job) {
  require(problem.sample.size() >= 2, "leave-one-out needs two rows or more, but X has 1 sample",
          problem.X.rows() > 1 ? " of positive weight" : "");
  const RidgeForm form = problem.form;
  const std::vector<Candidate> candidates =
      list_candidates(problem.X, problem.sample, grid,
                      {problem.standardize, form.intercept && !form.penalise_coefficients}, job);
  Training best{problem.X, problem.sample, candidates[0].space};
  require_ridge_memory(best, problem.targets.cols, job);

  std::vector<Index> order = sequence(std::ssize(candidates));
  std::ranges::stable_sort(order, {}, [&](Index c) { return candidates[c].remoteness; });
  Search search(problem, grid);
  std::vector<std::vector<SearchTrial>> trials(candidates.size());
  const int members = widths_at_once(search, std::ssize(order), job);
  Stage stage(job, "searching kernels", static_cast<double>(order.size()));
  run_team(job, members, std::ssize(order), [&](Index task, int) {
    if (task > 0 && job.out_of_time()) return;
    const Index c = order[task];
    trials[c] = search.try_width(c, candidates[c], job.split(members));
    stage.advance(1);
  });

  const auto [best_candidate, best_alpha] = search.best();
  SearchSummary summary{.kernels = grid.kernels, .trials = {}, .rows = search.sample().size()};
  for (Index c = 0; c < std::ssize(trials); ++c) {
    if (trials[c].empty()) summary.termination = Termination::time_limit;
    if (c == best_candidate) summary.best = std::ssize(summary.trials) + best_alpha;
    summary.trials.insert(summary.trials.end(), trials[c].begin(), trials[c].end());
  }
  best.space = candidates[best_candidate].space;
  return {std::move(summary), std::move(best), trials[best_candidate][best_alpha].alpha,
          search.sample().scatter(search.best_residuals(), problem.X.rows(), not_a_number)};
}

}  // namespace dmx
