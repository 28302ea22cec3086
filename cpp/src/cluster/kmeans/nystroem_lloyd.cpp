#include "cluster/kmeans/nystroem_lloyd.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kernel_solvers/landmark_tiles.hpp"
#include "linalg/vector.hpp"

namespace dmx::cluster {
namespace {

constexpr double no_score = std::numeric_limits<double>::lowest();

class Lloyd {
 public:
  Lloyd(const Training& training, const Basis& basis, Index count, const Job& job)
      : training_(training),
        basis_(basis),
        count_(count),
        job_(job),
        tiles_(basis, job),
        sums_(count, basis.size(), 0.0),
        centres_(count, basis.size(), 0.0),
        margins_(training.size()),
        found_{std::vector<int>(training.size(), -1), {}, std::vector(count, no_score)} {}

  ReducedPartition run(const WeightedSubset& start, const std::vector<int>& labels,
                       Index max_iter) && {
    Stage stage(job_, "moving the centres", static_cast<double>(max_iter));
    add_up({training_.X, start.rows}, [&](const Strip& strip, MatrixView<double> sums) {
      for (Index i = strip.rows.first; i < strip.rows.end(); ++i) {
        add_scaled(sums.row(labels[i]), start.weights[i], strip.values.row(i - strip.rows.first),
                   sums.cols);
      }
    });
    move_centres(start.weights, labels);
    // A step over all rows sums them anew, so the last is free of what the others have rounded.
    for (bool whole = true;;) {
      const bool late = job_.out_of_time();
      const bool last = late || found_.iterations >= max_iter;
      whole = whole || last;
      const bool moved = assign(whole);
      if (moved && last) {
        found_.termination = late ? Termination::time_limit : Termination::iteration_limit;
      }
      if (last || (whole && !moved)) return std::move(found_);
      move_centres(training_.subset.weights, found_.labels);
      found_.iterations += static_cast<Index>(moved);
      whole = !moved;
      stage.reach(static_cast<double>(found_.iterations));
    }
  }

 private:
  template <class Visit>
  void add_up(const Selection& rows, Visit visit) {
    const Blocks parts =
        BasisTiles::segments(rows.size(), 64.0 * static_cast<double>(sums_.size()));
    Matrix<double> sums(parts.count() * count_, basis_.size(), 0.0);
    tiles_.for_each_strip(rows, parts, job_, [&](const Strip& strip) {
      visit(strip, sums.view().middle_rows(strip.segment * count_, count_));
    });
    for (Index segment = 0; segment < parts.count(); ++segment) {
      add_scaled(sums_.data(), 1.0, sums.row(segment * count_), sums_.size());
    }
  }

  // A centre without rows stays where it is.
  void move_centres(Weights weights, const std::vector<int>& labels) {
    const Index m = basis_.size();
    std::vector<double> masses(count_);
    for (std::size_t i = 0; i < labels.size(); ++i) masses[labels[i]] += weights[i];
    Matrix<double> means = product(sums_, basis_.root.view().transposed(), job_);
    std::vector<double> shifts(count_);
    for (Index c = 0; c < count_; ++c) {
      if (masses[c] == 0) continue;
      scale(means.row(c), 1 / masses[c], m);
      add_scaled(centres_.row(c), -1.0, means.row(c), m);
      shifts[c] = std::sqrt(dot(centres_.row(c), centres_.row(c), m));
      std::copy_n(means.row(c), m, centres_.row(c));
      found_.offsets[c] = -dot(means.row(c), means.row(c), m);
    }
    found_.coefficients = Matrix<double>(product(centres_, basis_.root, job_).view().transposed());
    scale(found_.coefficients.data(), 2.0, found_.coefficients.size());
    const double farthest = std::ranges::max(shifts);
    for (Index i = 0; found_.labels[0] >= 0 && i < training_.size(); ++i) {
      margins_[i] -= shifts[found_.labels[i]] + farthest;
    }
  }

  // Says whether any row moved.
  bool assign(bool whole) {
    std::vector<Index> open;
    for (Index i = 0; i < training_.size(); ++i) {
      if (whole || !(margins_[i] > 0)) open.push_back(i);
    }
    if (whole) std::fill_n(sums_.data(), sums_.size(), 0.0);
    const std::vector<int> before = pick(found_.labels, open);
    std::vector<double> errors(whole ? open.size() : 0);
    const Packed<double> packed(found_.coefficients);
    add_up({training_.X, pick(training_.subset.rows, open)},
           [&](const Strip& strip, MatrixView<double> sums) {
             Matrix<double> scores(strip.rows.count, count_);
             multiply<double>(strip.values, packed.view(), scores);
             for (Index i = 0; i < strip.rows.count; ++i) {
               const Index row = open[strip.rows.first + i];
               const int old = found_.labels[row];
               const double weight = training_.subset.weights[row];
               const double error = check(row, scores.row(i), strip.prepared.self_kernel(i));
               if (whole) errors[row] = weight * error;
               if (!whole && old == found_.labels[row]) continue;
               add_scaled(sums.row(found_.labels[row]), weight, strip.values.row(i), sums.cols);
               if (!whole) add_scaled(sums.row(old), -weight, strip.values.row(i), sums.cols);
             }
           });
    if (whole) found_.inertia = std::accumulate(errors.begin(), errors.end(), 0.0);
    return before != pick(found_.labels, open);
  }

  // Labels a row, notes by how much the next centre is farther, and gives its squared distance.
  double check(Index row, double* scores, double squared_norm) {
    add_scaled(scores, 1.0, found_.offsets.data(), count_);
    double* const best = std::max_element(scores, scores + count_);
    found_.labels[row] = static_cast<int>(best - scores);
    const double error = std::max(squared_norm - std::exchange(*best, no_score), 0.0);
    const double next = squared_norm - *std::max_element(scores, scores + count_);
    margins_[row] = std::sqrt(std::max(next, 0.0)) - std::sqrt(error);
    return error;
  }

  const Training& training_;
  const Basis& basis_;
  Index count_;
  const Job& job_;
  BasisTiles tiles_;
  Matrix<double> sums_;     // Of each cluster's weighted kernel values.
  Matrix<double> centres_;  // As features.
  std::vector<double> margins_;
  ReducedPartition found_;
};

}  // namespace

ReducedPartition run_reduced_lloyd(const Training& training, const Basis& basis,
                                   const WeightedSubset& start, const std::vector<int>& labels,
                                   Index n_clusters, Index max_iter, const Job& job) {
  return Lloyd(training, basis, n_clusters, job).run(start, labels, max_iter);
}

}  // namespace dmx::cluster
