#include "kernel_solvers/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "linalg/box_qp.hpp"
#include "linalg/product.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr double intercept_precision = 0.01;
constexpr int max_iterations = 50;
constexpr Index block_rows = 4096;

// The negative log posterior of x, which is the slopes and then the intercepts.
struct Quadratic {
  double value = 0;
  std::vector<double> gradient;
  Matrix<double> hessian;

  explicit Quadratic(Index size) : gradient(size), hessian(size, size, 0.0) {}
};

struct Problem {
  std::span<const Matrix<double>> features;
  std::span<const int> classes;
  Weights weights;
  std::vector<double> prior;

  Index slopes() const { return std::ssize(features); }
  Index scores() const { return features[0].cols(); }

  // With one score, the first class has a logit of 0.
  Quadratic of_rows(const std::vector<double>& x, Range rows) const {
    const Index size = std::ssize(x);
    const int hidden = scores() == 1 ? 1 : 0;
    Quadratic sum(size);
    Matrix<double> means(rows.count, size, 0.0);
    std::vector<double> logits(scores());
    for (Index i = rows.first; i < rows.end(); ++i) {
      std::copy_n(&x[slopes()], scores(), logits.begin());
      for (Index q = 0; q < slopes(); ++q) {
        for (Index c = 0; c < scores(); ++c) logits[c] += x[q] * features[q](i, c);
      }
      const double largest = std::max(std::ranges::max(logits), hidden == 1 ? 0 : logits[0]);
      const Index own = classes[i] - hidden;
      sum.value += weights[i] * (largest - (own < 0 ? 0 : logits[own]));
      double total = hidden == 1 ? std::exp(-largest) : 0;
      for (double& logit : logits) total += logit = std::exp(logit - largest);
      sum.value += weights[i] * std::log(total);
      double* mean = means.row(i - rows.first);
      const double root = std::sqrt(weights[i]);
      for (Index c = 0; c < scores(); ++c) {
        const double probability = logits[c] / total;
        const double mass = weights[i] * probability;
        const double error = mass - (c == own ? weights[i] : 0);
        const Index at = slopes() + c;
        mean[at] = root * probability;
        sum.gradient[at] += error;
        sum.hessian(at, at) += mass;
        for (Index q = 0; q < slopes(); ++q) {
          const double value = features[q](i, c);
          mean[q] += root * probability * value;
          sum.gradient[q] += error * value;
          sum.hessian(q, at) += mass * value;
          sum.hessian(at, q) += mass * value;
          for (Index r = 0; r < slopes(); ++r)
            sum.hessian(q, r) += mass * value * features[r](i, c);
        }
      }
    }
    multiply<double>(means.view().transposed(), means, sum.hessian, Update::subtract);
    return sum;
  }

  Quadratic at(const std::vector<double>& x, const Job& job) const {
    const Index size = std::ssize(x);
    const Index rows = std::ssize(classes);
    const Blocks blocks{rows, std::max(block_rows, ceil_div(rows, 32))};
    std::vector<Quadratic> parts(blocks.count(), Quadratic(0));
    parallel_for(job, blocks.count(), Work(rows, size, size + 256),
                 [&](Index block) { parts[block] = of_rows(x, blocks[block]); });
    Quadratic sum(size);
    for (Index j = 0; j < size; ++j) {
      const double precision = j < slopes() ? 1 : intercept_precision;
      sum.value += precision * std::pow(x[j] - prior[j], 2) / 2;
      sum.gradient[j] = precision * (x[j] - prior[j]);
      sum.hessian(j, j) = precision;
    }
    for (const Quadratic& part : parts) {
      sum.value += part.value;
      add_scaled(sum.gradient.data(), 1.0, part.gradient.data(), size);
      add_scaled(sum.hessian.data(), 1.0, part.hessian.data(), size * size);
    }
    return sum;
  }
};

}  // namespace

Matrix<double> Calibration::logits(std::span<const Matrix<double>> features) const {
  Matrix<double> sum(features[0].rows(), features[0].cols());
  for (Index i = 0; i < sum.rows(); ++i) std::ranges::copy(intercepts, sum.row(i));
  for (std::size_t q = 0; q < slopes.size(); ++q) {
    add_scaled(sum.data(), slopes[q], features[q].data(), sum.size());
  }
  return sum;
}

// Newton's method within the bounds, with a backtracking line search.
Calibration fit_calibration(std::span<const Matrix<double>> features, std::span<const int> classes,
                            Weights weights, const std::vector<double>& prior_slopes,
                            double least_slope, const Job& job) {
  Problem problem{features, classes, weights, prior_slopes};
  const Index size = problem.slopes() + problem.scores();
  problem.prior.resize(size);
  std::vector<double> x = problem.prior;
  Quadratic here = problem.at(x, job);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    std::vector<double> lower(size, -INFINITY);
    for (Index q = 0; q < problem.slopes(); ++q) lower[q] = std::min(least_slope - x[q], 0.0);
    const std::vector<double> step =
        solve_box_qp(here.hessian, here.gradient, lower, std::vector<double>(size, INFINITY));
    if (!(-dot(step.data(), here.gradient.data(), size) > 1e-10 * (1 + here.value))) break;
    for (int halving = 0; halving < 30; ++halving) {
      std::vector<double> next = x;
      add_scaled(next.data(), std::ldexp(1.0, -halving), step.data(), size);
      Quadratic there = problem.at(next, job);
      if (!(there.value <= here.value)) continue;
      x = std::move(next);
      here = std::move(there);
      break;
    }
  }
  return {{x.begin(), x.begin() + problem.slopes()}, {x.begin() + problem.slopes(), x.end()}};
}

}  // namespace dmx
