#include "svm/subspace_step.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "linalg/ldlt.hpp"
#include "linalg/vector.hpp"

namespace dmx::svm {
namespace {

// Each multiplier that reaches a bound costs a solve, and so many cost as much as a few
// factorisations.
Index most_blocked(Index free) {
  return 16 + free / 4;
}

// Columns of the inverse matrix. A solve for one is bound by reading the factors, so it takes along
// those that are likely to be asked for next.
class InverseColumns {
 public:
  InverseColumns(const Ldlt<double>& factors, const Job& job)
      : factors_(factors), job_(job), known_(factors.factors().size()) {}

  /// `lengths` says at which step length each multiplier would reach a bound.
  std::vector<double> take(Index k, const std::vector<double>& lengths) {
    if (known_[k].empty()) solve_batch(lengths);
    return std::move(known_[k]);
  }

 private:
  static constexpr Index batch_size = 32;

  void solve_batch(const std::vector<double>& lengths) {
    std::vector<Index> next = sequence(std::ssize(known_));
    std::erase_if(next, [&](Index k) { return !(lengths[k] < 1) || !known_[k].empty(); });
    const Index count = std::min<Index>(batch_size, std::ssize(next));
    std::ranges::partial_sort(next, next.begin() + count, {},
                              [&](Index k) { return std::pair(lengths[k], k); });
    Matrix<double> columns(std::ssize(known_), count, 0.0);
    for (Index j = 0; j < count; ++j) columns(next[j], j) = 1;
    factors_.solve(columns, job_);
    for (Index j = 0; j < count; ++j) {
      known_[next[j]].resize(known_.size());
      copy(columns.view().middle_cols(j, 1), column_view(known_[next[j]]));
    }
  }

  const Ldlt<double>& factors_;
  const Job& job_;
  std::vector<std::vector<double>> known_;
};

// The Newton direction under a growing set of constraints a' d = 0, by the Schur complement. With H
// the inverse of the matrix, each takes from d its part along H a, made conjugate to those before.
class ConstrainedDirection {
 public:
  explicit ConstrainedDirection(std::vector<double> direction)
      : direction_(std::move(direction)), images_(most_blocked(size()) + 1, size()) {}

  std::vector<double>& values() { return direction_; }

  /// `image` is H a, and `product(v)` gives a' v. False if there is no room, or rounding has taken
  /// over.
  template <class Product>
  bool constrain(std::vector<double> image, Product product) {
    const Index count = std::ssize(curvatures_);
    if (count == images_.rows()) return false;
    const double unconstrained = product(image.data());
    for (Index k = 0; k < count; ++k) {
      add_scaled(image.data(), -product(images_.row(k)) / curvatures_[k], images_.row(k), size());
    }
    const double curvature = product(image.data());
    if (!(curvature > 1e-9 * unconstrained)) return false;
    add_scaled(direction_.data(), -product(direction_.data()) / curvature, image.data(), size());
    std::ranges::copy(image, images_.row(count));
    curvatures_.push_back(curvature);
    return true;
  }

 private:
  Index size() const { return std::ssize(direction_); }

  std::vector<double> direction_;
  Matrix<double> images_;
  std::vector<double> curvatures_;
};

}  // namespace

// An estimate: the factorisation, and the solves for the multipliers that reach a bound.
double subspace_step_cost(const Data& data, Index free, double bytes) {
  constexpr double overhead = 3e4;
  constexpr double per_entry = 6;
  constexpr double per_cube = 0.02;
  const auto size = static_cast<double>(free);
  if (Symmetric<double>::bytes(free) + 10 * size * size > bytes) return infinity;
  return overhead + size * size * (per_entry + data.value_cost() + per_cube * size);
}

bool take_subspace_step(const Problem& problem, RowList variables,
                        std::span<const double> residuals, double precision, std::span<double> beta,
                        const Job& job) {
  const Data& data = *problem.data;
  const Index size = std::ssize(variables);
  const std::vector<Index> rows = data.source_rows(pick(problem.rows, variables));
  // The ridge keeps the errors of the residuals from sending the step far along a flat direction.
  const double ridge = std::max(precision, 1e-11) * data.kernel_scale;
  auto factors = Ldlt<double>::factor(
      shifted(symmetric_gram(data.source_space(), {data.source_table(), rows}, job), ridge), job);
  if (!factors) return false;

  std::vector<double> descent(size);
  std::vector<double> lower(size);
  std::vector<double> upper(size);
  std::vector<double> values = pick(beta, variables);
  for (Index k = 0; k < size; ++k) {
    const Index i = variables[k];
    descent[k] = residuals[k] + problem.up_shift(i, values[k]);
    lower[k] = problem.epsilon > 0 && values[k] > 0 ? 0 : problem.lower[i];
    upper[k] = problem.epsilon > 0 && values[k] < 0 ? 0 : problem.upper[i];
  }
  const double intercept = std::reduce(descent.begin(), descent.end()) / static_cast<double>(size);
  for (double& value : descent) value -= intercept;

  std::vector<double> ones(size, 1.0);
  factors->solve(column_view(descent), job);
  factors->solve(column_view(ones), job);

  ConstrainedDirection newton(std::move(descent));
  InverseColumns inverse(*factors, job);
  std::vector<double>& direction = newton.values();
  std::vector<Index> blocked;
  std::vector<double> lengths(size);
  bool goes_on = newton.constrain(std::move(ones),
                                  [size](const double* v) { return std::reduce(v, v + size); });
  while (goes_on) {
    job.checkpoint();
    for (const Index k : blocked) direction[k] = 0;
    for (Index k = 0; k < size; ++k) {
      const double room = (direction[k] > 0 ? upper[k] : lower[k]) - values[k];
      lengths[k] = std::abs(room) < std::abs(direction[k]) ? room / direction[k] : 1;
    }
    const Index k = std::ranges::min_element(lengths) - lengths.begin();
    const double length = lengths[k];
    add_scaled(values.data(), length, direction.data(), size);
    if (!(length < 1)) break;
    values[k] = direction[k] > 0 ? upper[k] : lower[k];
    scale(direction.data(), 1 - length, size);
    blocked.push_back(k);
    goes_on = newton.constrain(inverse.take(k, lengths), [k](const double* v) { return v[k]; });
  }
  if (!all_finite(values.data(), size)) return false;

  // What rounding has added to the sum goes to the multiplier with the most room.
  double excess = 0;
  std::pair<double, Index> roomiest{0, 0};
  for (Index k = 0; k < size; ++k) {
    values[k] = std::clamp(values[k], lower[k], upper[k]);
    excess += values[k] - beta[variables[k]];
    roomiest = std::max(roomiest, {std::min(upper[k] - values[k], values[k] - lower[k]), k});
  }
  if (std::abs(excess) > roomiest.first) return true;
  values[roomiest.second] -= excess;
  for (Index k = 0; k < size; ++k) beta[variables[k]] = values[k];
  return true;
}

}  // namespace dmx::svm
