// Statistics of the columns of a dense table. They keep their digits far from the origin and at
// any magnitude. A statistic of too few values is NaN.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "dmx/context.hpp"
#include "dmx/record.hpp"
#include "dmx/types.hpp"

namespace dmx::stats {

/// What a NaN does. These numbers are stored in records, and never change.
enum class NanPolicy : std::uint8_t {
  propagate = 0,  ///< Its column's result is NaN.
  omit = 1,       ///< It is left out. Where columns are compared, so is the rest of its row.
  raise = 2,      ///< It is refused.
};

/// Where a percentile lies between two values: the nine rules of Hyndman and Fan (1996) in their
/// order, and four more. The names are NumPy's.
enum class PercentileMethod : std::uint8_t {
  inverted_cdf,
  averaged_inverted_cdf,
  closest_observation,
  interpolated_inverted_cdf,
  hazen,
  weibull,
  linear,
  median_unbiased,
  normal_unbiased,
  lower,
  higher,
  midpoint,
  nearest,
};

/// Each function reads the fields that bear on it.
struct Options {
  NanPolicy nan_policy = NanPolicy::propagate;
  /// Delta degrees of freedom. A sum of squares is divided by the count less this: 1 for a sample,
  /// 0 for a population.
  double ddof = 1;
  PercentileMethod method = PercentileMethod::linear;
};

/// One value a column.
using ByColumn = std::vector<double>;

ByColumn mean(const Table& x, const Options& options = {}, const Context& context = {});
ByColumn median(const Table& x, const Options& options = {}, const Context& context = {});

/// A row for each of `q`, which are from 0 to 100.
Matrix<double> percentile(const Table& x, std::span<const double> q, const Options& options = {},
                          const Context& context = {});

ByColumn variance(const Table& x, const Options& options = {}, const Context& context = {});
ByColumn standard_deviation(const Table& x, const Options& options = {},
                            const Context& context = {});
/// The interquartile range: the 75th percentile less the 25th.
ByColumn iqr(const Table& x, const Options& options = {}, const Context& context = {});
/// The standard deviation in percent of the mean.
ByColumn coefficient_of_variation(const Table& x, const Options& options = {},
                                  const Context& context = {});
/// Of the mean: the standard deviation over the square root of the count.
ByColumn standard_error(const Table& x, const Options& options = {}, const Context& context = {});
/// The mean distance from the mean.
ByColumn mean_absolute_deviation(const Table& x, const Options& options = {},
                                 const Context& context = {});
/// The median distance from the median, not scaled.
ByColumn median_absolute_deviation(const Table& x, const Options& options = {},
                                   const Context& context = {});

/// Each value's distance from its column's mean, in standard deviations. NaN in a constant column.
Matrix<double> zscore(const Table& x, const Options& options = {}, const Context& context = {});

Matrix<double> covariance(const Table& x, const Options& options = {}, const Context& context = {});
/// Pearson's. NaN for a constant column.
Matrix<double> correlation(const Table& x, const Options& options = {},
                           const Context& context = {});

struct Line {
  double slope;
  double intercept;
};

/// Simple linear regression of each column of y on the one column of x, which must not be constant.
std::vector<Line> fit_line(const Table& x, const Table& y, const Options& options = {},
                           const Context& context = {});

struct Description {
  Index count;  ///< Of the values that are not NaN.
  Index missing;
  double mean;
  double deviation;  ///< The standard deviation.
  double min;
  double lower_quartile;
  double median;
  double upper_quartile;
  double max;
};

std::vector<Description> describe(const Table& x,
                                  const Options& options = {.nan_policy = NanPolicy::omit},
                                  const Context& context = {});

struct SamplingOptions {
  Index sample_size = 30;
  Index samples = 1000;
  std::uint64_t seed = 0;
  NanPolicy nan_policy = NanPolicy::propagate;
};

/// The means of random samples drawn with replacement: a row a sample. Columns with no NaN are
/// drawn at the same rows.
Matrix<double> sample_means(const Table& x, const SamplingOptions& options = {},
                            const Context& context = {});

/// Streaming means and covariances of all rows seen so far, in memory for one covariance matrix. A
/// call that throws changes nothing.
class Moments {
 public:
  static constexpr std::string_view kind = "moments";

  explicit Moments(NanPolicy nan_policy = NanPolicy::propagate);
  explicit Moments(const Record& record);
  Moments(const Moments& other);
  Moments& operator=(const Moments& other);
  ~Moments();

  /// The first rows fix the number of columns.
  void update(const Table& x, const Context& context = {});
  /// Adds the rows that `other` has seen.
  void merge(const Moments& other);

  NanPolicy nan_policy() const;
  Index count() const;
  Index features() const;
  ByColumn mean() const;
  ByColumn variance(double ddof = 1) const;
  ByColumn standard_deviation(double ddof = 1) const;
  Matrix<double> covariance(double ddof = 1) const;
  Matrix<double> correlation() const;

  Record record() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dmx::stats
