#include "exact/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "base/parallel.hpp"

namespace dmx {
namespace {

constexpr double single_precision = 0x1p-23;
// At most this many evenly spaced rows are read to tell each column's precision.
constexpr Index sampled_rows = 1024;

}  // namespace

void ColumnValues::add(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  merge({value, value, (bits << 35) != 0,
         (bits << 33) != 0 && (std::abs(value) > 0x1p24 || value != std::trunc(value))});
}

void ColumnValues::merge(const ColumnValues& other) {
  *this = {std::min(lowest, other.lowest), std::max(highest, other.highest),
           exceeds_float || other.exceeds_float, fills_float || other.fills_float};
}

// Values have been rounded to single precision if all fit it, and one that is no count fills it.
double ColumnValues::precision() const {
  return fills_float && !exceeds_float ? single_precision : 0x1p-52;
}

ColumnRounding::ColumnRounding(const WeightedRows& rows) : rows_(&rows), known_(rows.cols()) {
  Matrix<double> row(1, rows.cols());
  const Index step = ceil_div(rows.count(), sampled_rows) | 1;
  for (Index i = 0; i < rows.count() && !std::ranges::all_of(known_, &ColumnValues::exceeds_float);
       i += step) {
    rows.read({i, 1}, {0, rows.cols()}, row);
    for (Index j = 0; j < rows.cols(); ++j) known_[j].add(row(0, j));
  }
}

ColumnValues ColumnRounding::values(Index j, double mean, double standard_deviation) const {
  ColumnValues found = known_[j];
  if (!(standard_deviation <= 8 * single_precision * std::abs(mean)))
    found.merge({-infinity, infinity});
  if (rows_ == nullptr || standard_deviation == 0 || found.highest - found.lowest >= 1)
    return found;
  const Blocks blocks{rows_->count(), 256};
  Matrix<double> block(blocks.size, 1);
  for (Index b = 0; b < blocks.count() && !(found.highest - found.lowest >= 1); ++b) {
    rows_->read(blocks[b], {j, 1}, block.view().middle_rows(0, blocks[b].count));
    for (Index i = 0; i < blocks[b].count; ++i) found.add(block(i, 0));
  }
  return found;
}

// Values that lie 1 or more apart are taken to be exact, as times are.
bool ColumnRounding::is_level(Index j, double mean, double standard_deviation) const {
  if (standard_deviation == 0) return true;
  const ColumnValues found = values(j, mean, standard_deviation);
  return found.highest - found.lowest <
         std::min(8 * found.precision() * std::abs(found.highest), 1.0);
}

// Values are rounded in proportion to their distance from 0, and not from their mean. But far out
// they may well be exact.
double ColumnRounding::blur(Index j, double mean, double standard_deviation) const {
  const double terms = std::sqrt(static_cast<double>(known_.size()));
  return std::min(known_[j].precision() * terms * (1 + std::abs(mean) / standard_deviation), 1e-4);
}

}  // namespace dmx
