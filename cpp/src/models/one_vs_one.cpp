#include "models/one_vs_one.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/product.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr Index pair_number(Index first, Index second, Index classes) {
  return first * (2 * classes - first - 3) / 2 + second - 1;
}

// The probability of a pair's first class, clipped so that no pair alone rules a class out.
double platt_probability(double score, const double* sigmoid, Index classes) {
  constexpr double least = 1e-7;
  const double z = first_class_sign(classes) * (sigmoid[0] * score + sigmoid[1]);
  return std::clamp(1 / (1 + std::exp(z)), least, 1 - least);
}

// p minimises p' Q p with a sum of 1, so it is a multiple of the solution of (Q + 1 1') p = 1. That
// matrix is positive definite, so Gaussian elimination needs no pivoting.
void solve_coupling(Matrix<double>& system, double* p) {
  const Index classes = system.rows();
  std::fill_n(p, classes, 1.0);
  for (Index k = 0; k < classes; ++k) {
    for (Index i = k + 1; i < classes; ++i) {
      const double factor = -system(k, i) / system(k, k);
      add_scaled(&system(i, i), factor, &system(k, i), classes - i);
      p[i] += factor * p[k];
    }
  }
  for (Index k = classes - 1; k >= 0; --k) {
    p[k] = (p[k] - dot(system.row(k) + k + 1, p + k + 1, classes - k - 1)) / system(k, k);
  }
  for (Index k = 0; k < classes; ++k) p[k] = std::max(p[k], 1e-300);
  scale(p, 1 / std::reduce(p, p + classes), classes);
}

}  // namespace

std::vector<ClassPair> class_pairs(Index classes) {
  std::vector<ClassPair> pairs;
  for (Index first = 0; first < classes; ++first) {
    for (Index second = first + 1; second < classes; ++second) pairs.push_back({first, second});
  }
  return pairs;
}

void add_one_vs_one_terms(ConstView<double> tile, Range terms, ConstView<double> coefficients,
                          std::span<const Index> class_starts, MatrixView<double> scores) {
  const Index classes = std::ssize(class_starts) - 1;
  Matrix<double> sums(tile.rows, classes - 1);
  for (Index own = 0; own < classes; ++own) {
    const Index first = std::max(class_starts[own], terms.first);
    const Index count = std::min(class_starts[own + 1], terms.end()) - first;
    if (count <= 0) continue;
    multiply<double>(tile.middle_cols(first - terms.first, count),
                     coefficients.middle_rows(first, count), sums);
    for (Index i = 0; i < tile.rows; ++i) {
      for (Index other = 0; other < own; ++other) {
        scores(i, pair_number(other, own, classes)) += sums(i, other);
      }
      add_scaled(scores.row(i) + pair_number(own, own + 1, classes), 1.0, sums.row(i) + own,
                 classes - own - 1);
    }
  }
}

Matrix<double> count_votes(ConstView<double> scores, Index classes, bool scored) {
  Matrix<double> votes(scores.rows, classes, 0.0);
  std::vector<double> sums(classes);
  for (Index i = 0; i < scores.rows; ++i) {
    std::ranges::fill(sums, 0.0);
    const double* score = scores.row(i);
    for (Index first = 0; first < classes; ++first) {
      for (Index second = first + 1; second < classes; ++second, ++score) {
        votes(i, *score > 0 ? first : second) += 1;
        sums[first] += *score;
        sums[second] -= *score;
      }
    }
    for (Index c = 0; c < classes && scored; ++c) {
      votes(i, c) += sums[c] / (3 * (std::abs(sums[c]) + 1));
    }
  }
  return votes;
}

Matrix<double> pairwise_coupling(ConstView<double> scores, Index classes,
                                 ConstView<double> sigmoids, const Job& job) {
  Matrix<double> probabilities(scores.rows, classes);
  const std::vector<ClassPair> pairs = class_pairs(classes);
  const Blocks blocks{scores.rows, ceil_div(1 << 14, classes * classes)};
  parallel_for(job, blocks, Work(scores.rows, pairs.size(), 200 + classes), [&](Range rows) {
    Matrix<double> system(classes, classes);
    for (Index i = rows.first; i < rows.end(); ++i) {
      for (Index c = 0; c < classes; ++c) system(c, c) = 1;
      for (Index pair = 0; pair < std::ssize(pairs); ++pair) {
        const auto [first, second] = pairs[pair];
        const double probability = platt_probability(scores(i, pair), sigmoids.row(pair), classes);
        system(first, first) += (1 - probability) * (1 - probability);
        system(second, second) += probability * probability;
        system(first, second) = 1 - probability * (1 - probability);
      }
      solve_coupling(system, probabilities.row(i));
    }
  });
  return probabilities;
}

}  // namespace dmx
