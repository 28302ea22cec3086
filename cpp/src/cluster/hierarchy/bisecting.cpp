// Bisecting k-means (Steinbach, Karypis and Kumar, 2000). Each cluster is cut across its first
// principal axis, as in principal direction divisive partitioning (Boley, 1998), and Lloyd's
// algorithm for 2-means goes on from those halves.
#include <algorithm>
#include <cmath>
#include <utility>

#include "cluster/hierarchy/divisive.hpp"
#include "cluster/hierarchy/linkages.hpp"
#include "linalg/vector.hpp"

namespace dmx::cluster {
namespace {

// The points are reordered as they are divided, so that a cluster is a range of them.
struct Part {
  Range range;
  double ceiling;  // The height of its parent.

  Index size() const { return range.count; }
};

class Bisection {
 public:
  Bisection(MatrixView<double> points, std::span<Index> rows, const Job& job)
      : points_(points), rows_(rows), job_(job), width_(points.cols), sides_(points.rows) {}

  /// Moves the points to their mean, which no split depends on, and gives their inertia.
  double centre() {
    std::vector<double> mean(width_);
    const std::vector<double> first(points_.row(0), points_.row(1));
    for_each_point([&](Index, double* x) {
      add_scaled(x, -1.0, first.data(), width_);
      add_scaled(mean.data(), 1.0, x, width_);
    });
    scale(mean.data(), 1 / static_cast<double>(points_.rows), width_);
    double inertia = 0;
    double farthest = -1;
    for_each_point([&](Index i, double* x) {
      add_scaled(x, -1.0, mean.data(), width_);
      const double squared = dot(x, x, width_);
      inertia += squared;
      if (squared > farthest) farthest_ = i, farthest = squared;
    });
    return inertia;
  }

  /// Puts one half first, and gives its size.
  Index split() {
    if (points_.rows > 2) two_means(principal_axis());
    // Where rounding hides every difference, the farthest point goes alone.
    if (count_ == 0 || count_ == points_.rows) {
      std::ranges::fill(sides_, 0);
      sides_[farthest_] = 1;
    }
    Index first = 0;
    for_each_point([&](Index i, double* x) {
      if (sides_[i] == 0) return;
      if (i != first) std::swap_ranges(x, x + width_, points_.row(first));
      std::swap(rows_[i], rows_[first++]);
    });
    return first;
  }

 private:
  template <class Visit>
  void for_each_point(Visit visit) {
    for (Index i = 0; i < points_.rows; ++i) {
      if (i % 4096 == 4095) job_.checkpoint();
      visit(i, points_.row(i));
    }
  }

  // A few steps of power iteration.
  std::vector<double> principal_axis() {
    std::vector<double> direction(points_.row(farthest_), points_.row(farthest_ + 1));
    for (int step = 0; step < 4; ++step) {
      const double length = std::sqrt(dot(direction.data(), direction.data(), width_));
      if (length == 0) break;
      std::vector<double> next(width_);
      for_each_point([&](Index, const double* x) {
        add_scaled(next.data(), dot(x, direction.data(), width_) / length, x, width_);
      });
      direction = std::move(next);
    }
    return direction;
  }

  // With the mean at zero, both centres lie along the sum s of one side: at s / m and -s / (n - m).
  void two_means(std::vector<double> direction) {
    std::vector<double> sum(width_);
    double threshold = 0;
    for (int step = 0; step < 300; ++step) {
      bool moved = false;
      for_each_point([&](Index i, const double* x) {
        const auto side = static_cast<char>(dot(x, direction.data(), width_) > threshold);
        if (side == sides_[i]) return;
        add_scaled(sum.data(), side != 0 ? 1.0 : -1.0, x, width_);
        count_ += side != 0 ? 1 : -1;
        sides_[i] = side;
        moved = true;
      });
      if (!moved || count_ == 0 || count_ == points_.rows) return;
      direction = sum;
      threshold =
          dot(sum.data(), sum.data(), width_) / 2 *
          (1 / static_cast<double>(count_) - 1 / static_cast<double>(points_.rows - count_));
    }
  }

  MatrixView<double> points_;
  std::span<Index> rows_;
  const Job& job_;
  Index width_;
  std::vector<char> sides_;
  Index count_ = 0;  // Of the side 1.
  Index farthest_ = 0;
};

}  // namespace

Merges bisecting_kmeans(Matrix<double> points, const Job& job) {
  std::vector<Index> all = sequence(points.rows());
  const auto step = [&](Part part, Merges& splits, const Job& share) {
    const auto [first, count] = part.range;
    const std::span rows = std::span(all).subspan(first, count);
    Bisection bisection(points.view().middle_rows(first, count), rows, share);
    const double height = std::min(std::sqrt(2 * bisection.centre()), part.ceiling);
    std::vector<Part> parts;
    if (height == 0) {
      for (Index j = count - 1; j > 0; --j) splits.push_back({rows[0], rows[j], 0});
      return parts;
    }
    const Index half = bisection.split();
    splits.push_back({rows[0], rows[half], height});
    if (half > 1) parts.push_back({{first, half}, height});
    if (count - half > 1) parts.push_back({{first + half, count - half}, height});
    return parts;
  };
  const auto cost = [&](const Part& part) {
    return 200 * static_cast<double>(part.size() * (points.cols() + 8));
  };
  return divide_by_levels(Part{{0, points.rows()}, std::numeric_limits<double>::infinity()}, step,
                          cost, job);
}

}  // namespace dmx::cluster
