// Rows of a table, with a single-precision copy by which to screen their distances.
#pragma once

#include <vector>

#include "base/parallel.hpp"
#include "neighbors/frame.hpp"

namespace dmx {

/// The frame and the table must outlive this object.
class Points {
 public:
  /// Covers what underflow takes from a squared distance.
  static constexpr float absolute_error = 1e-30F;
  static constexpr float max_coordinate = 1e14F;

  Points(const Frame& frame, const Table& table, Range rows, const Job& job);
  Points(const Frame& frame, const Table& table, std::vector<Index> rows, const Job& job);

  const Frame& frame() const { return *frame_; }
  const Table& table() const { return table_; }
  bool is_sparse() const { return table_.is_sparse(); }
  Index size() const { return range_.count; }
  Index features() const { return frame_->features(); }

  /// Where a point stands in the table.
  Index source(Index i) const { return listed_.empty() ? range_.first + i : listed_[i]; }

  /// In the frame. Sparse rows have no such copy.
  const float* single(Index i) const { return single_.row(i); }
  ConstView<float> singles() const { return single_; }
  float squared_norm(Index i) const { return squared_norms_[i]; }

  /// In single precision, |x|^2 + |c|^2 - 2 <x, c> errs by less than this times |x|^2 + |c|^2.
  float slack() const { return slack_; }

  /// Bounds on a squared distance from a point, given its sum of squared differences in single
  /// precision. They are much tighter in a dense clump far from the origin.
  template <class T>
  T lower_bound(Index i, T sum) const {
    return sum * (1 - difference_slack()) - copy_error(i);
  }
  float upper_bound(Index i, float sum) const {
    return sum * (1 + difference_slack()) + copy_error(i);
  }

  Matrix<double> pick(RowList positions) const;

 private:
  void prepare(const Job& job);
  bool borrow(const Job& job);

  // The rounding of the copies changes a distance d by about e = 2^-23 |x| at most, and
  // 2 d e <= 2^-16 d^2 + 2^16 e^2.
  float difference_slack() const { return slack_ + 0x1p-16F; }
  float copy_error(Index i) const { return 0x1p-29F * squared_norms_[i] + absolute_error; }

  const Frame* frame_;
  Table table_;
  Range range_;
  std::vector<Index> listed_;
  Matrix<float> copy_;  // Empty if the table will do as it is.
  ConstView<float> single_;
  std::vector<float> squared_norms_;
  float slack_ = 0;
};

/// A coordinate in single precision. Large ones are clamped, which lengthens no distance.
inline float to_single(double coordinate) {
  constexpr float max_coordinate = Points::max_coordinate;
  const auto value = static_cast<float>(coordinate);
  return std::min(std::max(value, -max_coordinate), max_coordinate);
}

}  // namespace dmx
