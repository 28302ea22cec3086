// Trial flats through a few sampled points, as in RANSAC, measured many at a time.
#pragma once

#include <vector>

#include "base/random.hpp"
#include "linalg/product.hpp"
#include "models/flat.hpp"

namespace dmx::cluster {

/// Each draw is a row of positions in a cloud. Its first k + 1 points span a flat of dimension k.
class TrialFlats {
 public:
  TrialFlats(Cloud cloud, ConstView<Index> positions);

  Flat flat(Index draw, Index dimension) const;

  /// Calls `visit(draw, dimension, squares)` with the squared distances of the packed points from
  /// each flat. Two products give them all.
  template <class Visit>
  void measure(Packed<double>::View points, Visit visit) const {
    Matrix<double> squares(origins_.rows(), points.cols);
    Matrix<double> along(axes_.rows(), points.cols);
    multiply<double>(origins_, points, squares, Update::assign, Pairing::squared_difference);
    if (dimension_ > 0) multiply<double>(axes_, points, along);
    for (Index draw = 0; draw < origins_.rows(); ++draw) {
      const std::span<double> left(squares.row(draw), points.cols);
      visit(draw, Index{0}, left);
      for (Index k = 0; k < dimension_; ++k) {
        subtract_projection(draw, k, along.row(draw * dimension_ + k), left);
        visit(draw, k + 1, left);
      }
    }
  }

 private:
  void subtract_projection(Index draw, Index axis, const double* along,
                           std::span<double> squares) const;

  Index dimension_;
  Matrix<double> origins_;
  Matrix<double> axes_;  // A degenerate draw has zeros for the axes that it lacks.
};

/// Draws each first point uniformly, and each other as the nearest to it of up to `max_tries`.
/// Near points are likelier to share a cluster, and far ones fix a flat better, so the count
/// varies.
Matrix<Index> draw_neighbours(Cloud cloud, Index draws, Index dimension, double max_tries,
                              Random& random);

}  // namespace dmx::cluster
