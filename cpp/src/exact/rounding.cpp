#include "exact/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "base/parallel.hpp"

namespace dmx {
namespace {

constexpr double single_precision = 0x1p-23;
constexpr Index rows_looked_at = 1024;

// Values have been rounded to single precision if all fit it, and one that is no count fills it.
class Digits {
 public:
  void add(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    longer_ |= (bits << 35) != 0;
    full_ |= (bits << 33) != 0 && (std::abs(value) > 0x1p24 || value != std::trunc(value));
  }

  bool are_double() const { return longer_; }
  double precision() const { return full_ && !longer_ ? single_precision : 0x1p-52; }

 private:
  bool longer_ = false;
  bool full_ = false;
};

}  // namespace

ColumnRounding::ColumnRounding(const WeightedRows& rows) : rows_(rows), precisions_(rows.cols()) {
  std::vector<Digits> digits(rows.cols());
  Matrix<double> row(1, rows.cols());
  const Index step = ceil_div(rows.count(), rows_looked_at) | 1;
  for (Index i = 0; i < rows.count() && !std::ranges::all_of(digits, &Digits::are_double);
       i += step) {
    rows.read({i, 1}, {0, rows.cols()}, row);
    for (Index j = 0; j < rows.cols(); ++j) digits[j].add(row(0, j));
  }
  std::ranges::transform(digits, precisions_.begin(), &Digits::precision);
}

// Values that lie 1 or more apart are taken to be exact, as times are.
bool ColumnRounding::is_level(Index j, double mean, double deviation) const {
  if (deviation == 0) return true;
  if (!(deviation <= 8 * single_precision * std::abs(mean))) return false;
  const Blocks blocks{rows_.count(), 256};
  Matrix<double> block(blocks.size, 1);
  Digits digits;
  double lowest = infinity;
  double highest = -infinity;
  for (Index b = 0; b < blocks.count() && !(highest - lowest >= 1); ++b) {
    rows_.read(blocks[b], {j, 1}, block.view().middle_rows(0, blocks[b].count));
    for (Index i = 0; i < blocks[b].count; ++i) {
      digits.add(block(i, 0));
      lowest = std::min(lowest, block(i, 0));
      highest = std::max(highest, block(i, 0));
    }
  }
  return highest - lowest < std::min(8 * digits.precision() * std::abs(highest), 1.0);
}

// Values are rounded in proportion to their distance from 0, and not from their mean. But far out
// they may well be exact.
double ColumnRounding::blur(Index j, double mean, double deviation) const {
  const double terms = std::sqrt(static_cast<double>(rows_.cols()));
  return std::min(precisions_[j] * terms * (1 + std::abs(mean) / deviation), 1e-4);
}

}  // namespace dmx
