#include "svm/newton_system.hpp"

#include <algorithm>
#include <utility>

#include "linalg/ldlt.hpp"
#include "linalg/vector.hpp"

namespace dmx::svm {
namespace {

double inner(std::span<const double> a, std::span<const double> b) {
  return dot(a.data(), b.data(), std::ssize(a));
}

void add(std::vector<double>& to, double factor, std::span<const double> from) {
  add_scaled(to.data(), factor, from.data(), std::ssize(to));
}

// Keeps the weights w of a linear kernel. With Z the free rows about their mean m, a step solves
// (I + sigma Z' Z) change = X' beta - w - excess m.
class ColumnSystem final : public NewtonSystem {
 public:
  explicit ColumnSystem(Attempt& attempt)
      : attempt_(attempt),
        kernel_(attempt.kernel),
        all_(sequence(attempt.problem.size())),
        w_(kernel_.plane(attempt.solution.point.beta)) {}

  static double step_cost(const Attempt& attempt, Index free) {
    const Data& data = *attempt.problem.data;
    if (!data.has_plane || Symmetric<double>::bytes(data.space.features) > room(attempt)) {
      return infinity;
    }
    const auto features = static_cast<double>(data.space.features);
    return static_cast<double>(attempt.problem.size()) * 0.5 * data.nonzeros +
           0.015 * features * features * (static_cast<double>(free) + features / 3);
  }

  static double room(const Attempt& attempt) { return std::max(attempt.bytes(), 8e6); }

  std::optional<Direction> direction(std::span<const double> beta, RowList free, double excess,
                                     double sigma) override {
    std::vector<double> shares(all_.size());
    for (const Index i : free) shares[i] = 1 / static_cast<double>(free.size());
    const std::vector<double> mean = kernel_.plane(shares);
    change_ = kernel_.plane(beta);
    add(change_, -1, w_);
    add(change_, -excess, mean);
    if (!free.empty() && !solve(free, mean, sigma)) return std::nullopt;
    const double level = free.empty() ? 0 : excess / (sigma * static_cast<double>(free.size()));
    return Direction{kernel_.scores(all_, change_), level - inner(mean, change_),
                     inner(w_, change_), inner(change_, change_)};
  }

  void advance(double length) override { add(w_, length, change_); }

  std::vector<double> residuals() override {
    std::vector<double> values = attempt_.problem.targets;
    add(values, -1, kernel_.scores(all_, w_));
    return values;
  }

  void adopt(std::vector<double> beta) override {
    rebalance(attempt_.problem, beta);
    attempt_.solution.point = {std::move(beta), residuals()};
    attempt_.solution.plane = w_;
  }

  // The narrowest column is the last to be resolved.
  double largest_sigma() const override {
    std::vector<double> reach(w_.size());
    const Table X = kernel_.rows().prepared();
    for (const Index i : all_) {
      if (i % 4096 == 4095) attempt_.job.checkpoint();
      for_each_entry(X, i, [&](Index j, double x) { reach[j] = std::max(reach[j], x * x); });
    }
    std::erase(reach, 0.0);
    const double narrowest = reach.empty() ? 1 : std::max(std::ranges::min(reach), 1e-200);
    // A stage leaves a gap of at most the multipliers' range over sigma.
    const double enough =
        10 * std::ranges::max(attempt_.problem.upper) / std::max(attempt_.options.tol, 1e-9);
    return std::max(1e14 / narrowest, std::isfinite(enough) ? enough : 0);
  }

 private:
  bool solve(RowList free, std::span<const double> mean, double sigma) {
    const Job& job = attempt_.job;
    const Index features = std::ssize(w_);
    auto matrix = Symmetric<double>::zeros(features, job);
    const Blocks blocks{std::ssize(free), 256};
    for (Index b = 0; b < blocks.count(); ++b) {
      Matrix<double> Z =
          pick_rows(kernel_.rows().prepared(), free.subspan(blocks[b].first, blocks[b].count));
      for (Index i = 0; i < Z.rows(); ++i) add_scaled(Z.row(i), -1.0, mean.data(), features);
      matrix.update(Z, Z, Update::add, job);
    }
    // The small share keeps the matrix definite where rounding loses the identity.
    for (Index j = 0; j < features; ++j) matrix(j, j) += 1 / sigma + 1e-13 * matrix(j, j);
    const auto factors = Ldlt<double>::factor(std::move(matrix), job);
    if (!factors) return false;
    factors->solve(column_view(change_), job);
    scale(change_.data(), 1 / sigma, features);
    return true;
  }

  Attempt& attempt_;
  ExactKernel& kernel_;
  std::vector<Index> all_;
  std::vector<double> w_;
  std::vector<double> change_;
};

// Keeps w as coefficients a of the rows. A step goes to beta + d, where d is zero off the free rows
// and on them solves (K + I / sigma) d + change of b = K (a - beta), with a sum of -excess.
class RowSystem final : public NewtonSystem {
 public:
  explicit RowSystem(Attempt& attempt) : attempt_(attempt), w_(attempt.solution.point) {}

  static double step_cost(const Attempt& attempt, Index free) {
    const Data& data = *attempt.problem.data;
    const bool may_be_definite = data.space.kernel.is_definite() || data.space.is_precomputed();
    if (!may_be_definite || !has_room(attempt, free)) return infinity;
    const auto count = static_cast<double>(free);
    const double rows = count + (data.has_plane ? 0 : static_cast<double>(attempt.problem.size()));
    return 0.005 * count * count * count + 2 * rows * count * data.value_cost();
  }

  std::optional<Direction> direction(std::span<const double> beta, RowList free, double excess,
                                     double sigma) override {
    change_.assign(beta.begin(), beta.end());
    add(change_, -1, w_.beta);
    const std::optional<double> offset = free.empty() ? 0 : solve(free, excess, sigma);
    if (!offset) return std::nullopt;
    goal_ = w_.beta;
    add(goal_, 1, change_);
    scores_ = attempt_.kernel.product(change_);
    return Direction{scores_, *offset, inner(w_.beta, scores_),
                     std::max(inner(change_, scores_), 0.0)};
  }

  void advance(double length) override {
    add(w_.beta, length, change_);
    add(w_.residuals, -length, scores_);
  }

  std::vector<double> residuals() override { return w_.residuals; }

  // The free multipliers carry sigma times the rounding of the scores. The last solve does not.
  void adopt(std::vector<double> beta) override {
    const Problem& problem = attempt_.problem;
    for (Index i = 0; i < problem.size(); ++i) {
      if (!problem.is_free(i, beta[i])) continue;
      beta[i] = std::clamp(goal_[i], problem.lower[i], problem.upper[i]);
    }
    rebalance(problem, beta);
    attempt_.kernel.move(attempt_.solution.point, beta);
  }

  double largest_sigma() const override {
    const double scale = attempt_.problem.data->kernel_scale;
    return 1e14 / (scale > 0 ? std::max(scale, 1e-200) : 1);
  }

 private:
  static bool has_room(const Attempt& attempt, Index free) {
    return Symmetric<double>::bytes(free) <= ColumnSystem::room(attempt);
  }

  // Adds d to the change, and gives that of b.
  std::optional<double> solve(RowList free, double excess, double sigma) {
    const Problem& problem = attempt_.problem;
    const Index count = std::ssize(free);
    if (!has_room(attempt_, count)) return std::nullopt;
    Symmetric<double> matrix = symmetric_gram(
        problem.data->space, {problem.data->X, pick(problem.rows, free)}, attempt_.job);
    for (Index i = 0; i < count; ++i) matrix(i, i) += 1 / sigma;
    const auto factors = Ldlt<double>::factor(std::move(matrix), attempt_.job);
    if (!factors) return std::nullopt;

    const std::vector<double> pull = attempt_.kernel.product(free, change_);
    Matrix<double> sides(count, 2, 1.0);
    for (Index i = 0; i < count; ++i) sides(i, 0) = -pull[i];
    factors->solve(sides, attempt_.job);
    double sum = excess;
    double weight = 0;
    for (Index i = 0; i < count; ++i) {
      sum += sides(i, 0);
      weight += sides(i, 1);
    }
    for (Index i = 0; i < count; ++i) change_[free[i]] += sides(i, 0) - sum / weight * sides(i, 1);
    return sum / weight;
  }

  Attempt& attempt_;
  Point w_;
  std::vector<double> change_;
  std::vector<double> goal_;
  std::vector<double> scores_;
};

// Only the columns' form keeps its digits on badly scaled columns, which is worth some time.
bool prefers_columns(const Attempt& attempt, Index free) {
  const double cost = ColumnSystem::step_cost(attempt, free);
  return cost < infinity && cost <= 30 * RowSystem::step_cost(attempt, free) + 1e8;
}

}  // namespace

std::unique_ptr<NewtonSystem> NewtonSystem::make(Attempt& attempt, Index free) {
  if (prefers_columns(attempt, free)) return std::make_unique<ColumnSystem>(attempt);
  return std::make_unique<RowSystem>(attempt);
}

double NewtonSystem::step_cost(const Attempt& attempt, Index free) {
  return prefers_columns(attempt, free) ? ColumnSystem::step_cost(attempt, free)
                                        : RowSystem::step_cost(attempt, free);
}

}  // namespace dmx::svm
