#include "kernel_solvers/feature_sums.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernel_solvers/landmark_tiles.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

// A chunk of features feeds one symmetric rank-k update. It is 1 to 32 units of rows: as many as
// keep it within so many values (12 MiB).
constexpr Index chunk_unit = 768;
constexpr Index chunk_values = 2048 * chunk_unit;

}  // namespace

Targets Targets::of(ConstView<double> y, const WeightedSubset& subset, std::vector<double> shift) {
  const auto read = [y, &subset, shift](Index i, double* out) {
    for (Index j = 0; j < y.cols; ++j) out[j] = y(subset.rows[i], j) - shift[j];
  };
  return {std::move(shift), read};
}

Targets Targets::of(const Classes& classes, std::vector<double> levels, double rest,
                    Index skipped) {
  return {std::vector<double>(classes.size() - skipped),
          [&classes, levels = std::move(levels), rest, skipped](Index i, double* out) {
            std::fill_n(out, classes.size() - skipped, rest);
            if (const int c = classes.of_row[i]; c >= skipped) out[c - skipped] = levels[c];
          }};
}

Matrix<double> Targets::rows(Range some) const {
  Matrix<double> values(some.count, count());
  for (Index i = 0; i < some.count; ++i) read(some.first + i, values.row(i));
  return values;
}

// The features are formed before their products. Products of kernel values would take half the
// time, but lose twice the digits that the condition number of the landmarks'
// kernel matrix costs.
FeatureSums FeatureSums::of(const Landmarks& landmarks, const Table& X,
                            const WeightedSubset& subset, const Targets& targets, const Job& job) {
  const Index m = landmarks.size();
  const Index count = targets.count();
  FeatureSums sums{Symmetric<double>::zeros(m, job), Matrix<double>(m, count + 1, 0.0),
                   std::vector<double>(count + 1)};
  Stage stage(job, "summing Nystroem features", static_cast<double>(subset.size()));
  const LandmarkTiles tiles(landmarks, landmarks.feature_map(), job);
  const Index units = std::clamp<Index>(chunk_values / chunk_unit / (m + count), 1, 32);
  const Blocks chunks{subset.size(), units * chunk_unit};
  Matrix<double> features(std::min(chunks.size, subset.size()), m);
  Matrix<double> sides(features.rows(), count + 1);
  for (Index c = 0; c < chunks.count(); ++c) {
    const Range chunk = chunks[c];
    tiles.for_each_strip(Selection{X, subset.rows}.part(chunk), job, [&](const Strip& strip) {
      for (Index i = strip.rows.first; i < strip.rows.end(); ++i) {
        const double root = std::sqrt(subset.weights[chunk.first + i]);
        std::copy_n(strip.values.row(i - strip.rows.first), m, features.row(i));
        add_scaled(features.row(i), -1.0, landmarks.origin.data(), std::ssize(landmarks.origin));
        scale(features.row(i), root, m);
        targets.read(chunk.first + i, sides.row(i));
        sides(i, count) = 1;
        scale(sides.row(i), root, count + 1);
      }
    });
    const ConstView<double> left = features.view().middle_rows(0, chunk.count);
    sums.products.update(left, left, Update::add, job);
    multiply<double>(left.transposed(), sides.view().middle_rows(0, chunk.count), sums.cross,
                     Update::add, job);
    for (Index i = 0; i < chunk.count; ++i) {
      add_scaled(sums.totals.data(), sides(i, count), sides.row(i), count + 1);
    }
    stage.reach(static_cast<double>(chunk.end()));
  }
  return sums;
}

void FeatureSums::shift(std::span<const double> by) {
  const Index ones = cross.cols() - 1;
  for (Index i = 0; i < std::ssize(by); ++i) {
    const double shifted_sum = cross(i, ones) + by[i] * totals[ones];
    for (Index j = i; j < std::ssize(by); ++j) {
      products(i, j) += by[i] * cross(j, ones) + shifted_sum * by[j];
    }
    add_scaled(cross.row(i), by[i], totals.data(), cross.cols());
  }
}

}  // namespace dmx
