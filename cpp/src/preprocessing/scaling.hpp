// The affine case of the stored input transform, which `standardize` asks for. A model applies it
// as it packs its rows, so it costs no copy of the table.
#pragma once

#include <vector>

#include "base/columns.hpp"
#include "dmx/record.hpp"

namespace dmx {

/// A row x becomes (x - centre) / scale.
struct Scaling {
  std::vector<double> centre = {};  ///< One a column, or none.
  std::vector<double> scale = {};   ///< One a column, or none.

  /// To mean 0 and standard deviation 1. A constant column becomes 0.
  static Scaling standard(const ColumnMoments& moments);
  /// That if `standardize` is set, and otherwise no change.
  static Scaling of(const Table& X, Weights weights, bool standardize, const Job& job);

  /// To and from the arrays "centre" and "scale".
  void store(Record& record) const;
  static Scaling stored(const Record& record);
  static void check_stored(const Record& record, Index features);
};

}  // namespace dmx
