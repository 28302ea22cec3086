#include "svm/calibration.hpp"

#include <algorithm>
#include <array>

#include "base/random.hpp"

namespace dmx::svm {
namespace {

constexpr Index fold_count = 5;

// Each class is dealt out evenly. A class of one row is never held out, or a fold would lack it.
std::array<std::vector<Index>, fold_count> deal_folds(const Problem& problem, std::uint64_t seed) {
  std::array<std::vector<Index>, 2> sides;
  for (Index i = 0; i < problem.size(); ++i) sides[problem.targets[i] > 0 ? 1 : 0].push_back(i);
  Random random(seed);
  std::array<std::vector<Index>, fold_count> folds;
  Index dealt = 0;
  for (std::vector<Index>& side : sides) {
    if (side.size() < 2) continue;
    random.shuffle(side);
    for (const Index i : side) folds[dealt++ % fold_count].push_back(i);
  }
  return folds;
}

// The weighted log loss of a sigmoid against Platt's softened targets, which keep it finite on
// classes that are separated.
class LogLoss {
 public:
  struct Value {
    double loss = 0;
    std::array<double, 2> gradient = {};
    std::array<double, 3> hessian = {1e-12, 0, 1e-12};
  };

  LogLoss(std::span<const double> scores, std::span<const double> targets,
          std::span<const double> weights)
      : scores_(scores), targets_(targets), weights_(weights) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      (targets[i] > 0 ? positive_ : negative_) += weights[i];
      unit_ = std::max(unit_, std::abs(scores[i]));
    }
  }

  /// Slopes are in units of the largest score.
  double unit() const { return unit_; }
  double prior_shift() const { return std::log((negative_ + 1) / (positive_ + 1)); }

  Value at(double slope, double shift) const {
    Value sum;
    for (std::size_t i = 0; i < scores_.size(); ++i) {
      const double score = scores_[i] / unit_;
      const double share = weights_[i] / (positive_ + negative_);
      const double target = targets_[i] > 0 ? 1 - 1 / (positive_ + 2) : 1 / (negative_ + 2);
      const double z = slope * score + shift;
      const double tail = std::exp(-std::abs(z));
      const double chance = (z > 0 ? tail : 1) / (1 + tail);
      const double bend = share * chance * (1 - chance);
      sum.loss += share * (std::log1p(tail) + (z > 0 ? target : target - 1) * z);
      sum.gradient[0] += share * (target - chance) * score;
      sum.gradient[1] += share * (target - chance);
      sum.hessian[0] += bend * score * score;
      sum.hessian[1] += bend * score;
      sum.hessian[2] += bend;
    }
    return sum;
  }

 private:
  std::span<const double> scores_;
  std::span<const double> targets_;
  std::span<const double> weights_;
  double positive_ = 0;
  double negative_ = 0;
  double unit_ = std::numeric_limits<double>::min();
};

// Newton's method, halving each step until the loss falls.
Sigmoid minimise(const LogLoss& loss, const Job& job) {
  Sigmoid best{0, loss.prior_shift()};
  LogLoss::Value value = loss.at(best.slope, best.shift);
  double length = 1;
  for (int trial = 0; trial < 200; ++trial) {
    job.checkpoint();
    const auto [g0, g1] = value.gradient;
    const auto [h00, h01, h11] = value.hessian;
    const double determinant = h00 * h11 - h01 * h01;
    const double slope_step = (h01 * g1 - h11 * g0) / determinant;
    const double shift_step = (h01 * g0 - h00 * g1) / determinant;
    if (!(-length * (g0 * slope_step + g1 * shift_step) > 1e-13)) break;
    const Sigmoid next{best.slope + length * slope_step, best.shift + length * shift_step};
    const LogLoss::Value next_value = loss.at(next.slope, next.shift);
    if (next_value.loss < value.loss) {
      best = next;
      value = next_value;
      length = 1;
    } else {
      length /= 2;
    }
  }
  return {best.slope / loss.unit(), best.shift};
}

}  // namespace

// A held-out row stays in the problem with bounds of zero, so its residual gives its score.
Sigmoid calibrate(const Problem& problem, const Solution& solution, std::span<const double> weights,
                  std::uint64_t seed, const SvmSolverOptions& options, const Job& job) {
  std::vector<double> scores(problem.size());
  const auto note_scores = [&](const Problem& part, const Point& point, RowList rows) {
    const double offset = offset_of(part, point);
    for (const Index i : rows) scores[i] = part.targets[i] - point.residuals[i] + offset;
  };
  note_scores(problem, solution.point, sequence(problem.size()));

  Termination termination = Termination::converged;
  for (const std::vector<Index>& fold : deal_folds(problem, seed)) {
    if (fold.empty()) continue;
    if (job.out_of_time()) {  // The remaining rows keep the scores of the whole fit.
      termination = Termination::time_limit;
      break;
    }
    Problem rest = problem;
    std::vector<double> beta = solution.point.beta;
    for (const Index i : fold) rest.lower[i] = rest.upper[i] = beta[i] = 0;
    rebalance(rest, beta);
    const Solution without = solve(rest, solution.point, beta, options, job);
    note_scores(rest, without.point, fold);
    if (termination == Termination::converged) termination = without.termination;
  }
  Sigmoid sigmoid = minimise(LogLoss(scores, problem.targets, weights), job);
  sigmoid.termination = termination;
  return sigmoid;
}

}  // namespace dmx::svm
