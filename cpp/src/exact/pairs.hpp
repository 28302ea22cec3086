// Double-doubles in a record: a row for each, with its high and its low part.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dmx/record.hpp"
#include "exact/double_double.hpp"

namespace dmx {

inline Array array_of(std::span<const DoubleDouble> values) {
  Matrix<double> pairs(std::ssize(values), 2);
  for (Index i = 0; i < pairs.rows(); ++i) {
    pairs(i, 0) = values[i].high;
    pairs(i, 1) = values[i].low;
  }
  return Array::of(std::move(pairs));
}

inline std::vector<DoubleDouble> pairs_in(const Record& record, std::string_view name,
                                          Index count) {
  record.require_shape<double>(name, count, 2);
  const ConstView<double> pairs = record.matrix<double>(name);
  std::vector<DoubleDouble> values(count);
  for (Index i = 0; i < count; ++i) values[i] = {pairs(i, 0), pairs(i, 1)};
  return values;
}

}  // namespace dmx
