// Matrix-free products with the n x m matrix F of Nystroem features, which each pass computes anew.
#pragma once

#include <functional>
#include <span>

#include "kernel_solvers/landmark_tiles.hpp"

namespace dmx {

/// The kernel values are in precision T. The training and the landmarks must outlive this object.
template <class T>
class FeaturePasses {
 public:
  FeaturePasses(const Training& training, const Landmarks& landmarks, const Job& job)
      : training_(training), landmarks_(landmarks), job_(job), tiles_(landmarks, job) {}

  /// `transform(i, values)` gets row i's features times each of `vectors`, and `extra` zeros. The
  /// result has a row for each of those values: the weighted sum of the features times what it
  /// became. The features are taken about `centre`, unless it is empty.
  Matrix<double> run(const Matrix<double>& vectors, Index extra, std::span<const double> centre,
                     const std::function<void(Index, double*)>& transform = {}) const;

 private:
  const Training& training_;
  const Landmarks& landmarks_;
  const Job& job_;
  TilesOf<T> tiles_;
};

}  // namespace dmx
