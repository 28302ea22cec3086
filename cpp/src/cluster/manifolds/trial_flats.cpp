#include "cluster/manifolds/trial_flats.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/principal_axes.hpp"
#include "linalg/vector.hpp"

namespace dmx::cluster {

TrialFlats::TrialFlats(Cloud cloud, ConstView<Index> positions)
    : dimension_(positions.cols - 1),
      origins_(positions.rows, cloud.rows),
      axes_(positions.rows * dimension_, cloud.rows) {
  for (Index draw = 0; draw < positions.rows; ++draw) {
    for (Index j = 0; j < cloud.rows; ++j) origins_(draw, j) = cloud(j, positions(draw, 0));
    const MatrixView<double> axes = axes_.view().middle_rows(draw * dimension_, dimension_);
    for (Index k = 0; k < dimension_; ++k) {
      for (Index j = 0; j < cloud.rows; ++j) {
        axes(k, j) = cloud(j, positions(draw, k + 1)) - origins_(draw, j);
      }
      orthonormalise_row(axes, k);
    }
  }
}

Flat TrialFlats::flat(Index draw, Index dimension) const {
  return {.origin = {origins_.row(draw), origins_.row(draw + 1)},
          .axes = Matrix<double>(axes_.view().middle_rows(draw * dimension_, dimension)),
          .variances = {},
          .dimension = dimension};
}

void TrialFlats::subtract_projection(Index draw, Index axis, const double* along,
                                     std::span<double> squares) const {
  const double start = dot(axes_.row(draw * dimension_ + axis), origins_.row(draw), axes_.cols());
  for (std::size_t i = 0; i < squares.size(); ++i) {
    squares[i] = simd::max(squares[i] - (along[i] - start) * (along[i] - start), 0.0);
  }
}

Matrix<Index> draw_neighbours(Cloud cloud, Index draws, Index dimension, double max_tries,
                              Random& random) {
  Matrix<Index> positions(draws, dimension + 1);
  for (Index draw = 0; draw < draws; ++draw) {
    Index* chosen = positions.row(draw);
    std::fill_n(chosen, dimension + 1, random.below(cloud.cols));
    const auto tries = static_cast<Index>(std::pow(max_tries, random.uniform()));
    for (Index k = 1; k <= dimension; ++k) {
      double least = std::numeric_limits<double>::infinity();
      for (Index attempt = 0; attempt < tries; ++attempt) {
        const Index i = random.below(cloud.cols);
        if (std::find(chosen, chosen + k, i) != chosen + k) continue;
        double square = 0;
        for (Index j = 0; j < cloud.rows; ++j) {
          square += std::pow(cloud.row(j)[i] - cloud.row(j)[chosen[0]], 2);
        }
        if (square < least) chosen[k] = i;
        least = std::min(least, square);
      }
    }
  }
  return positions;
}

}  // namespace dmx::cluster
