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

class NystroemLloyd {
 public:
  NystroemLloyd(const Training& training, const Landmarks& landmarks, Index count, const Job& job)
      : training_(training),
        landmarks_(landmarks),
        count_(count),
        job_(job),
        tiles_(landmarks, job),
        sums_(count, landmarks.size(), 0.0),
        centres_(count, landmarks.size(), 0.0),
        margins_(training.size()),
        found_{std::vector<int>(training.size(), -1), {}, std::vector(count, no_score)} {}

  NystroemPartition run(const WeightedSubset& start, const std::vector<int>& labels,
                        Index max_iter) && {
    Stage stage(job_, "running Lloyd's algorithm", static_cast<double>(max_iter));
    accumulate_sums({training_.X, start.rows}, [&](const Strip& strip, MatrixView<double> sums) {
      for (Index i = strip.rows.first; i < strip.rows.end(); ++i) {
        add_scaled(sums.row(labels[i]), start.weights[i], strip.values.row(i - strip.rows.first),
                   sums.cols);
      }
    });
    update_centres(start.weights, labels);
    // A full pass sums the rows anew, so the last is free of the incremental updates' rounding.
    for (bool full_pass = true;;) {
      const bool late = job_.out_of_time();
      const bool last = late || found_.iterations >= max_iter;
      full_pass = full_pass || last;
      const bool moved = assign(full_pass);
      if (moved && last) {
        found_.termination = late ? Termination::time_limit : Termination::iteration_limit;
      }
      if (last || (full_pass && !moved)) return std::move(found_);
      update_centres(training_.subset.weights, found_.labels);
      found_.iterations += static_cast<Index>(moved);
      full_pass = !moved;
      stage.reach(static_cast<double>(found_.iterations));
    }
  }

 private:
  template <class Visit>
  void accumulate_sums(const Selection& rows, Visit visit) {
    const Blocks parts = LandmarkTiles::segments(rows.size(), sums_.size());
    Matrix<double> sums(parts.count() * count_, landmarks_.size(), 0.0);
    tiles_.for_each_strip(rows, parts, job_, [&](const Strip& strip) {
      visit(strip, sums.view().middle_rows(strip.segment * count_, count_));
    });
    for (Index segment = 0; segment < parts.count(); ++segment) {
      add_scaled(sums_.data(), 1.0, sums.row(segment * count_), sums_.size());
    }
  }

  // A centre without rows stays where it is.
  void update_centres(Weights weights, const std::vector<int>& labels) {
    const Index m = landmarks_.size();
    std::vector<double> cluster_weights(count_);
    for (std::size_t i = 0; i < labels.size(); ++i) cluster_weights[labels[i]] += weights[i];
    Matrix<double> means = product(sums_, landmarks_.whitening.view().transposed(), job_);
    std::vector<double> shifts(count_);
    for (Index c = 0; c < count_; ++c) {
      if (cluster_weights[c] == 0) continue;
      scale(means.row(c), 1 / cluster_weights[c], m);
      add_scaled(centres_.row(c), -1.0, means.row(c), m);
      shifts[c] = std::sqrt(dot(centres_.row(c), centres_.row(c), m));
      std::copy_n(means.row(c), m, centres_.row(c));
      found_.offsets[c] = -dot(means.row(c), means.row(c), m);
    }
    found_.coefficients =
        Matrix<double>(product(centres_, landmarks_.whitening, job_).view().transposed());
    scale(found_.coefficients.data(), 2.0, found_.coefficients.size());
    const double farthest = std::ranges::max(shifts);
    for (Index i = 0; found_.labels[0] >= 0 && i < training_.size(); ++i) {
      margins_[i] -= shifts[found_.labels[i]] + farthest;
    }
  }

  // Says whether any row moved.
  bool assign(bool full_pass) {
    std::vector<Index> active;
    for (Index i = 0; i < training_.size(); ++i) {
      if (full_pass || !(margins_[i] > 0)) active.push_back(i);
    }
    if (full_pass) std::fill_n(sums_.data(), sums_.size(), 0.0);
    const std::vector<int> before = pick(found_.labels, active);
    std::vector<double> errors(full_pass ? active.size() : 0);
    const Packed<double> packed(found_.coefficients);
    accumulate_sums(
        {training_.X, pick(training_.subset.rows, active)},
        [&](const Strip& strip, MatrixView<double> sums) {
          Matrix<double> scores(strip.rows.count, count_);
          multiply<double>(strip.values, packed.view(), scores);
          for (Index i = 0; i < strip.rows.count; ++i) {
            const Index row = active[strip.rows.first + i];
            const int old = found_.labels[row];
            const double weight = training_.subset.weights[row];
            const double error = assign_row(row, scores.row(i), strip.prepared.self_kernel(i));
            if (full_pass) errors[row] = weight * error;
            if (!full_pass && old == found_.labels[row]) continue;
            add_scaled(sums.row(found_.labels[row]), weight, strip.values.row(i), sums.cols);
            if (!full_pass) add_scaled(sums.row(old), -weight, strip.values.row(i), sums.cols);
          }
        });
    if (full_pass) found_.inertia = std::accumulate(errors.begin(), errors.end(), 0.0);
    return before != pick(found_.labels, active);
  }

  // Labels a row, resets its margin, and gives its squared distance.
  double assign_row(Index row, double* scores, double squared_norm) {
    add_scaled(scores, 1.0, found_.offsets.data(), count_);
    double* const best = std::max_element(scores, scores + count_);
    found_.labels[row] = static_cast<int>(best - scores);
    const double error = std::max(squared_norm - std::exchange(*best, no_score), 0.0);
    const double next = squared_norm - *std::max_element(scores, scores + count_);
    margins_[row] = std::sqrt(std::max(next, 0.0)) - std::sqrt(error);
    return error;
  }

  const Training& training_;
  const Landmarks& landmarks_;
  Index count_;
  const Job& job_;
  LandmarkTiles tiles_;
  Matrix<double> sums_;     // Of each cluster's weighted kernel values.
  Matrix<double> centres_;  // As features.
  // For each row, a lower bound on how much farther its second nearest centre is than its own.
  std::vector<double> margins_;
  NystroemPartition found_;
};

}  // namespace

NystroemPartition run_nystroem_lloyd(const Training& training, const Landmarks& landmarks,
                                     const WeightedSubset& start, const std::vector<int>& labels,
                                     Index n_clusters, Index max_iter, const Job& job) {
  return NystroemLloyd(training, landmarks, n_clusters, job).run(start, labels, max_iter);
}

}  // namespace dmx::cluster
