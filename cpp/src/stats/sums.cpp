// Each column's mean, variance and the statistics that follow from them, by compensated summation.
#include <cmath>

#include "dmx/stats.hpp"
#include "exact/column_summary.hpp"
#include "stats/input.hpp"

namespace dmx::stats {
namespace {

// A column with no answer gets the summary of no values, whose statistics are all NaN.
std::vector<ColumnSummary> summaries(const Table& x, const Options& options, bool with_squares,
                                     const Job& job) {
  check_input(x, options, job);
  auto columns = with_squares ? summarise_columns(x, job) : locate_columns(x, job);
  for (ColumnSummary& column : columns) {
    if (!has_answer(column.count, x.rows(), options.nan_policy)) column = {};
  }
  return columns;
}

template <class Statistic>
ByColumn each(const std::vector<ColumnSummary>& columns, Statistic statistic) {
  ByColumn results(columns.size());
  std::ranges::transform(columns, results.begin(), statistic);
  return results;
}

struct Total {
  DoubleDouble sum;

  void merge(const Total& other) { sum = sum + other.sum; }
};

}  // namespace

ByColumn mean(const Table& x, const Options& options, const Context& context) {
  return each(summaries(x, options, false, Job(context)),
              [](const ColumnSummary& column) { return column.mean(); });
}

ByColumn variance(const Table& x, const Options& options, const Context& context) {
  return each(summaries(x, options, true, Job(context)),
              [&](const ColumnSummary& column) { return column.variance(options.ddof); });
}

ByColumn standard_deviation(const Table& x, const Options& options, const Context& context) {
  return each(summaries(x, options, true, Job(context)),
              [&](const ColumnSummary& column) { return column.deviation(options.ddof); });
}

ByColumn coefficient_of_variation(const Table& x, const Options& options, const Context& context) {
  return each(summaries(x, options, true, Job(context)), [&](const ColumnSummary& column) {
    return 100 * std::sqrt(column.scaled_variance(options.ddof)) / column.scaled_mean().high;
  });
}

ByColumn standard_error(const Table& x, const Options& options, const Context& context) {
  return each(summaries(x, options, true, Job(context)), [&](const ColumnSummary& column) {
    return std::sqrt(column.scaled_variance(options.ddof) / static_cast<double>(column.count)) /
           column.scale;
  });
}

ByColumn mean_absolute_deviation(const Table& x, const Options& options, const Context& context) {
  const Job job(context);
  const std::vector<ColumnSummary> columns = summaries(x, options, false, job);
  const auto totals = reduce_columns<Total>(x, job, [&](Index j, std::span<const double> values) {
    const DoubleDouble mean = columns[j].scaled_mean();
    return Total{sum_of(values, [mean, scale = columns[j].scale](simd::Doubles v) {
      return simd::abs(v * scale - mean.high - mean.low);
    })};
  });
  ByColumn results(x.cols(), not_a_number);
  for (Index j = 0; j < x.cols(); ++j) {
    if (!columns[j].is_finite()) continue;
    results[j] = (totals[j].sum / static_cast<double>(columns[j].count)).high / columns[j].scale;
  }
  return results;
}

Matrix<double> zscore(const Table& x, const Options& options, const Context& context) {
  const Job job(context);
  const Index d = x.cols();
  job.require_memory(8 * static_cast<double>(x.rows()) * static_cast<double>(d), "scoring x",
                     "take fewer columns at a time");
  const std::vector<ColumnSummary> columns = summaries(x, options, true, job);

  // The terms of the columns, repeated until they fill some vectors even if the table is narrow.
  const Index period = d * ceil_div(64, d);
  Matrix<double> terms(4, period);
  for (Index k = 0; k < period; ++k) {
    const ColumnSummary& column = columns[k % d];
    terms(0, k) = column.scale;
    terms(1, k) = column.scaled_mean().high;
    terms(2, k) = column.scaled_mean().low;
    terms(3, k) = std::sqrt(column.scaled_variance(options.ddof));
  }
  Matrix<double> scores(x.rows(), d);
  parallel_for(job, Blocks{x.rows(), ceil_div(1 << 15, d)}, Work(x.rows(), d, 32), [&](Range rows) {
    read_block(x, rows, {0, d}, scores.view().middle_rows(rows.first, rows.count));
    for (Index first = rows.first * d; first < rows.end() * d; first += period) {
      double* const at = scores.data() + first;
      simd::for_each_vector<double>(
          std::min(period, rows.end() * d - first), [&](auto get, auto put) {
            const WideVector mean{get(terms.row(1)), get(terms.row(2))};
            put(at, mean.offset_of(get(at) * get(terms.row(0))) / get(terms.row(3)));
          });
    }
  });
  return scores;
}

}  // namespace dmx::stats
