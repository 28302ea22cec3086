// Products with the n x m matrix F of the rows' features, which each pass works out anew.
#pragma once

#include <functional>
#include <span>

#include "kernel_solvers/landmark_tiles.hpp"

namespace dmx {

/// The kernel values are in precision T. The training and the basis must outlive this object.
template <class T>
class FeaturePasses {
 public:
  FeaturePasses(const Training& training, const Basis& basis, const Job& job)
      : training_(training), basis_(basis), job_(job), tiles_(basis, job) {}

  /// `change(i, values)` gets row i's features times each of `vectors`, and `more` zeros. The
  /// result has a row for each of those values: the weighted sum of the features times what it
  /// became. The features are taken about `centre`, unless it is empty.
  Matrix<double> run(const Matrix<double>& vectors, Index more, std::span<const double> centre,
                     const std::function<void(Index, double*)>& change = {}) const;

 private:
  const Training& training_;
  const Basis& basis_;
  const Job& job_;
  TilesOf<T> tiles_;
};

}  // namespace dmx
