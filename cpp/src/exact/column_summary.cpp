#include "exact/column_summary.hpp"

#include <algorithm>

#include "exact/magnitude.hpp"

namespace dmx {
namespace {

using simd::Doubles;

double scale_of(const ColumnSummary& summary) {
  return summary.count == 0 ? 1 : scale_for(std::max(-summary.lowest, summary.highest));
}

void rescale(ColumnSummary& summary, double scale) {
  const double factor = scale / summary.scale;
  summary.sum = summary.sum.times_power_of_two(factor);
  summary.squares = summary.squares.times_power_of_two(factor).times_power_of_two(factor);
  summary.scale = scale;
}

}  // namespace

ColumnSummary ColumnSummary::of_location(std::span<const double> values) {
  Doubles lowest = simd::broadcast(infinity);
  Doubles highest = -lowest;
  simd::Vector<Index> counts{};
  WideVector sums;
  simd::for_each_padded(values, [&](Doubles x) {
    lowest = simd::min(x, lowest);
    highest = simd::max(x, highest);
    counts = simd::is_number(x) ? counts + 1 : counts;
    sums.add(simd::is_number(x) ? x : Doubles{});
  });
  ColumnSummary summary{
      simd::sum(counts), simd::smallest(lowest), simd::largest(highest), 1, total(sums), {}};
  summary.scale = scale_of(summary);
  if (summary.scale != 1)
    summary.sum = sum_of(values, [&](Doubles x) { return x * summary.scale; });
  return summary;
}

ColumnSummary ColumnSummary::of(std::span<const double> values) {
  ColumnSummary summary = of_location(values);
  if (summary.count == 0) return summary;
  const DoubleDouble mean = summary.scaled_mean();
  const DoubleDouble about_rounded = sum_of(values, [mean, scale = summary.scale](Doubles x) {
    const Doubles offsets = x * scale - mean.high;
    return offsets * offsets;
  });
  summary.squares =
      about_rounded - DoubleDouble{mean.low * mean.low * static_cast<double>(summary.count)};
  return summary;
}

// The pairwise update of Chan, Golub and LeVeque (1979).
void ColumnSummary::merge(ColumnSummary other) {
  if (count == 0)
    *this = other;
  else if (other.count > 0) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
    rescale(*this, scale_of(*this));
    rescale(other, scale);
    const DoubleDouble step = other.scaled_mean() - scaled_mean();
    const auto added = static_cast<double>(other.count);
    const DoubleDouble weight = DoubleDouble::product(static_cast<double>(count), added) /
                                static_cast<double>(count + other.count);
    squares = squares + other.squares + step * step * weight;
    sum = sum + other.sum;
    count += other.count;
  }
}

double ColumnSummary::mean() const {
  return is_finite() ? scaled_mean().high / scale : lowest + highest;
}

double ColumnSummary::scaled_variance(double ddof) const {
  const double degrees_of_freedom = static_cast<double>(count) - ddof;
  return is_finite() && degrees_of_freedom > 0 ? (squares / degrees_of_freedom).high : not_a_number;
}

std::vector<ColumnSummary> summarise_columns(const Table& table, const Job& job) {
  return reduce_columns<ColumnSummary>(
      table, job, [](Index, std::span<const double> values) { return ColumnSummary::of(values); });
}

std::vector<ColumnSummary> locate_columns(const Table& table, const Job& job) {
  return reduce_columns<ColumnSummary>(table, job, [](Index, std::span<const double> values) {
    return ColumnSummary::of_location(values);
  });
}

}  // namespace dmx
