// Outlier detection by z-scores, from the mean and standard deviation, or from the median and the
// median absolute deviation (MAD).
#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/header.hpp"
#include "base/weighted_subset.hpp"
#include "dmx/novelty.hpp"
#include "dmx/stats.hpp"
#include "exact/magnitude.hpp"
#include "linalg/column_tile.hpp"
#include "models/input.hpp"
#include "novelty/rule.hpp"

namespace dmx::novelty {
namespace {

struct Weighted {
  double value;
  double weight;
};

struct LocationScale {
  double location;
  double spread;  // The standard deviation, or the MAD.
};

// The weights are at most 1, and `one_row` is that of a row that counts once.
LocationScale weighted_moments(std::span<const Weighted> column, double one_row) {
  double largest = 0;
  for (const Weighted& item : column) largest = std::max(largest, std::abs(item.value));
  const double scale = scale_for(largest);
  const double anchor = std::ranges::max(column, {}, &Weighted::weight).value * scale;
  DoubleDouble total;
  DoubleDouble sum;
  for (const auto [value, weight] : column) {
    total.add(weight);
    sum.add(DoubleDouble::sum(value * scale, -anchor) * weight);
  }
  const DoubleDouble mean = DoubleDouble{anchor} + sum.normal() / total.normal().high;
  DoubleDouble squares;
  for (const auto [value, weight] : column) {
    const double offset = mean.offset_of(value * scale);
    squares.add(offset * offset * weight);
  }
  const double degrees_of_freedom = (total - DoubleDouble{one_row}).high;
  return {mean.high / scale, std::sqrt(squares.normal().high / degrees_of_freedom) / scale};
}

// Midway between two values if they part the weight evenly.
DoubleDouble weighted_median(std::span<Weighted> column) {
  std::ranges::sort(column, {}, &Weighted::value);
  DoubleDouble balance;
  for (const Weighted& item : column) balance.add(-item.weight / 2);
  for (std::size_t i = 0; i + 1 < column.size(); ++i) {
    balance = balance + DoubleDouble{column[i].weight};
    if (balance.high >= 0)
      return interpolate(column[i].value, column[i + 1].value, balance.high == 0 ? 0.5 : 0);
  }
  return {column.back().value};
}

LocationScale weighted_median_and_mad(std::span<Weighted> column) {
  const DoubleDouble median = weighted_median(column);
  for (Weighted& item : column) item.value = std::abs(median.offset_of(item.value));
  return {median.high, weighted_median(column).high};
}

std::vector<LocationScale> weighted_centres(const Table& X, const WeightedSubset& subset,
                                            bool robust, const Job& job) {
  // The margin keeps out weights that were meant to add up to 1.
  require(robust || subset.total_weight() > 1.001, "sample_weight adds up to ",
          subset.total_weight(),
          ", but counts repeats of rows, so a standard deviation needs more than 1");
  const int exponent = std::ilogb(std::ranges::max(subset.weights)) + 1;
  std::vector<LocationScale> centres(X.cols());
  parallel_for(job, X.cols(), Work(X.rows(), X.cols(), 64), [&](Index j) {
    ColumnTile tile;
    tile.read(X, {0, X.rows()}, {j, 1});
    std::vector<Weighted> column(subset.size());
    for (Index i = 0; i < subset.size(); ++i) {
      column[i] = {tile.column(0)[subset.rows[i]], std::ldexp(subset.weights[i], -exponent)};
    }
    centres[j] = robust ? weighted_median_and_mad(column)
                        : weighted_moments(column, std::ldexp(1.0, -exponent));
  });
  return centres;
}

// Calls `take(row, scores)` for each row.
template <class Take>
void score_rows(const ZScoreDetector& model, const Table& X, const Job& job, Take take) {
  const std::span<const double> location = model.location();
  const std::span<const double> scale = model.scale();
  const Index d = X.cols();
  parallel_for(job, Blocks{X.rows(), ceil_div(1 << 12, d)}, Work(X.rows(), d, 16), [&](Range rows) {
    Matrix<double> block(rows.count, d);
    read_block(X, rows, {0, d}, block);
    for (Index i = 0; i < rows.count; ++i) {
      double* const row = block.row(i);
      simd::for_each_vector<double>(d, [&](auto get, auto put) {
        using simd::Doubles;
        const Doubles offset = get(row) - get(location.data());
        const Doubles halves = get(row) / 2 - get(location.data()) / 2;
        const auto overflows = simd::abs(offset) == infinity;
        const Doubles score = (overflows ? halves : offset) / get(scale.data());
        put(row, offset == 0 ? Doubles{} : overflows ? score * 2 : score);
      });
      take(rows.first + i, std::span<const double>(row, d));
    }
  });
}

void check_rows(const ZScoreDetector& model, const Table& X, Index outputs, const Job& job) {
  require_features(X, std::ssize(model.location()), false);
  check_prediction(X, outputs, job);
}

}  // namespace

ZScoreDetector::ZScoreDetector(Record record) : record_(checked_header(std::move(record), kind)) {
  const auto features = record_.scalar<Index>("n_features");
  record_.require_shape<double>("location", features, 1);
  record_.require_shape<double>("scale", features, 1);
  if (!(threshold() > 0)) record_.reject("threshold", "is not positive");
  for (Index j = 0; j < features; ++j) {
    if (!std::isfinite(location()[j])) record_.reject("location", "is not finite");
    if (!(scale()[j] >= 0)) record_.reject("scale", "is negative or NaN");
  }
}

Matrix<double> ZScoreDetector::zscores(const Table& X, const Context& context) const {
  const Job job(context);
  check_rows(*this, X, X.cols(), job);
  Matrix<double> all(X.rows(), X.cols());
  score_rows(*this, X, job, [&](Index i, auto scores) { std::ranges::copy(scores, all.row(i)); });
  return all;
}

std::vector<double> ZScoreDetector::score_samples(const Table& X, const Context& context) const {
  const Job job(context);
  check_rows(*this, X, 1, job);
  std::vector<double> lowest(X.rows());
  score_rows(*this, X, job, [&](Index i, auto scores) {
    double largest = 0;
    for (const double score : scores) largest = std::max(largest, std::abs(score));
    lowest[i] = 0 - largest;
  });
  return lowest;
}

std::vector<int> ZScoreDetector::predict(const Table& X, const Context& context) const {
  const std::vector<double> scores = score_samples(X, context);
  std::vector<int> labels(scores.size());
  std::ranges::transform(scores, labels.begin(),
                         [limit = -threshold()](double score) { return score < limit ? -1 : 1; });
  return labels;
}

ZScoreDetector fit_zscore_detector(const Table& X, const DetectorOptions& options, Weights weights,
                                   const Context& context) {
  const Job job(context);
  require_positive("threshold", options.threshold);
  require_dense("X", X);
  check_table("X", X, job);
  require(X.rows() > 1, "X has 1 sample, but a standard deviation needs at least 2");
  std::vector<double> location;
  std::vector<double> scale;
  if (!weights.empty()) {
    for (const LocationScale centre :
         weighted_centres(X, WeightedSubset::of(X.rows(), weights), options.robust, job)) {
      location.push_back(centre.location);
      scale.push_back(centre.spread);
    }
  } else if (options.robust) {
    location = stats::median(X, {}, context);
    scale = stats::median_absolute_deviation(X, {}, context);
  } else {
    location = stats::mean(X, {}, context);
    scale = stats::standard_deviation(X, {}, context);
  }
  for (Index j = 0; j < X.cols(); ++j) {
    if (options.robust) scale[j] *= mad_to_std;
    require(std::isfinite(scale[j]), "the standard deviation of column ", j,
            " of X overflows: scale it down");
  }
  Record record{.kind = std::string(ZScoreDetector::kind)};
  record.set("n_features", Array::scalar(X.cols()));
  record.set("location", Array::of(std::move(location)));
  record.set("scale", Array::of(std::move(scale)));
  record.set("threshold", Array::scalar(options.threshold));
  return ZScoreDetector(std::move(record));
}

}  // namespace dmx::novelty
