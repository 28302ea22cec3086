// The kernel matrix between any number of rows and the landmarks, a strip of rows at a time.
#pragma once

#include <functional>
#include <vector>

#include "kernel_solvers/landmarks.hpp"
#include "kernels/kernel_columns.hpp"

namespace dmx {

template <class T>
struct StripOf {
  Index segment;
  Range rows;
  MatrixView<T> values;  ///< The visitor may change them.
  const KernelRows<T>& prepared;
};

/// The landmarks must outlive this object.
template <class T>
class TilesOf {
 public:
  /// Gives K(rows, landmarks).
  TilesOf(const Landmarks& landmarks, const Job& job);
  /// Gives that times `map`. Zeros at the foot of its columns cost nothing.
  TilesOf(const Landmarks& landmarks, ConstView<T> map, const Job& job);

  /// Stretches of rows for threads, which may each keep so many running sums of their own.
  static Blocks segments(Index rows, Index sums = 0);

  /// Visits the strips of each segment in order, and the segments side by side.
  void for_each_strip(const Selection& rows, Blocks parts, const Job& job,
                      const std::function<void(const StripOf<T>&)>& visit) const;
  void for_each_strip(const Selection& rows, const Job& job,
                      const std::function<void(const StripOf<T>&)>& visit) const {
    for_each_strip(rows, segments(rows.size()), job, visit);
  }

 private:
  const Landmarks& landmarks_;
  std::vector<KernelColumns<T>> columns_;
  std::vector<Packed<T>> map_;  // Some of its columns each.
  Index outputs_ = 0;
};

using Strip = StripOf<double>;
using LandmarkTiles = TilesOf<double>;

}  // namespace dmx
