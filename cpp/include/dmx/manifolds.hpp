// A fitted model that gives a row the label of the point, line, plane or higher flat it lies along.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "dmx/context.hpp"
#include "dmx/record.hpp"
#include "dmx/types.hpp"

namespace dmx {

/// Directions and distances are those of the columns after any standardising.
struct Manifold {
  std::vector<double> origin;  ///< The mean of its rows, in the units of X.
  Matrix<double> basis;        ///< Orthonormal rows: its principal axes, by falling variance.
  double threshold = 0;        ///< No row farther than this belongs to it.
  Index size = 0;              ///< How many training rows do.

  /// The distances of all training rows, in bins from 0. Those beyond the last are left out.
  std::vector<Index> histogram = {};
  double bin_width = 0;
  /// The minimum-error threshold between that histogram's two modes, if it has two.
  std::optional<double> cut = {};

  Index dimension() const { return basis.rows(); }
};

/// A view of a record, cheap to copy and safe to share between threads.
class Manifolds {
 public:
  static constexpr std::string_view kind = "manifolds";
  static constexpr int noise = -1;
  static constexpr Index highest_dimension = 32;

  /// Throws `std::invalid_argument` unless the record is of this kind, and whole.
  explicit Manifolds(Record record);

  const Record& record() const { return record_; }
  Index features() const { return record_.scalar<Index>("n_features"); }

  /// The largest first. There may be none.
  Index size() const { return std::ssize(record_.vector<Index>("dimensions")); }
  std::vector<Manifold> manifolds() const;

  /// The most probable of the manifolds within whose threshold a row lies, or `noise`. X must be
  /// dense.
  std::vector<int> predict(const Table& X, const Context& context = {}) const;

  /// The distance to each manifold.
  Matrix<double> transform(const Table& X, const Context& context = {}) const;

 private:
  Record record_;
};

}  // namespace dmx
