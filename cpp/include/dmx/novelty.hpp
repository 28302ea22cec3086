// Rolling-window statistics, and novelty detection by z-scores. A window forgets wholly what has
// left it. Each column has its own, and NaN never enters one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dmx/context.hpp"
#include "dmx/record.hpp"
#include "dmx/types.hpp"

namespace dmx::novelty {

/// Set either `count` or `span`.
struct Window {
  std::optional<Index> count = {};  ///< The last so many values.
  std::optional<double> span = {};  ///< The values of so long a time.
  /// Fewer values give NaN. By default `count`, or for a span as few as the statistic needs.
  std::optional<Index> min_periods = {};
  /// The median for the mean, and 1.4826 median absolute deviations for the standard deviation.
  bool robust = false;
};

/// One time a row, never falling: either `numbers`, or `ticks` that are each `tick_length` long.
/// Ticks are compared exactly, however large.
struct Times {
  std::span<const double> numbers = {};
  std::span<const std::int64_t> ticks = {};
  double tick_length = 1;
};

/// The window of these two ends with the current row. A span leaves out a time exactly that old.
Matrix<double> rolling_mean(const Table& x, const Window& window, const Times& times = {},
                            const Context& context = {});
Matrix<double> rolling_std(const Table& x, const Window& window, const Times& times = {},
                           double ddof = 1, const Context& context = {});

/// Each value's distance from the mean of the window before it, in that window's standard
/// deviations. A span holds the earlier rows that are at most that old. With zero variance, the
/// z-score is 0 or infinite.
Matrix<double> rolling_zscore(const Table& x, const Window& window, const Times& times = {},
                              const Context& context = {});

struct Band {
  Matrix<double> lower;
  Matrix<double> upper;
};

/// For each row, the values that `rolling_zscore` would put at minus and plus `threshold`.
Band rolling_band(const Table& x, const Window& window, const Times& times = {},
                  double threshold = 3, const Context& context = {});

struct MonitorOptions {
  Window window;
  double threshold = 3;  ///< A value is novel if its absolute z-score is above this.
  /// If set, this significance level replaces the threshold by the one that such a fraction of
  /// normal values would exceed, from Student's t.
  std::optional<double> false_alarm_rate = {};
};

/// `rolling_zscore` of a stream. Any split into batches gives the same bits, and a call that throws
/// changes nothing.
class Monitor {
 public:
  static constexpr std::string_view kind = "novelty_monitor";

  struct Scores {
    Matrix<double> z;
    Matrix<bool> is_novel;
  };
  struct Score {
    double z;
    bool is_novel;
  };

  explicit Monitor(const MonitorOptions& options);
  explicit Monitor(const Record& record);
  Monitor(const Monitor& other);
  Monitor& operator=(const Monitor& other);
  ~Monitor();

  /// The first rows fix the number of columns.
  Scores update(const Table& x, const Times& times = {}, const Context& context = {});
  /// The same for one value of one column.
  Score step(double value, const Times& time = {});

  const MonitorOptions& options() const;
  Index rows_seen() const;
  Index features() const;

  Record record() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct DetectorOptions {
  double threshold = 3;
  bool robust = false;  ///< As in `Window`.
};

/// Calls a row an outlier if any of its columns is more than `threshold` standard deviations from
/// the mean.
class ZScoreDetector {
 public:
  static constexpr std::string_view kind = "zscore_detector";

  explicit ZScoreDetector(Record record);

  /// With zero variance in a column, a z-score is 0 or infinite.
  Matrix<double> zscores(const Table& X, const Context& context = {}) const;
  /// Minus the largest absolute z-score of each row.
  std::vector<double> score_samples(const Table& X, const Context& context = {}) const;
  /// 1 for an inlier and -1 for an outlier.
  std::vector<int> predict(const Table& X, const Context& context = {}) const;

  std::span<const double> location() const { return record_.vector<double>("location"); }
  std::span<const double> scale() const { return record_.vector<double>("scale"); }
  double threshold() const { return record_.scalar<double>("threshold"); }
  const Record& record() const { return record_; }

 private:
  Record record_;
};

/// Weights count as repeats, so they must add up to more than 1 unless the fit is robust.
ZScoreDetector fit_zscore_detector(const Table& X, const DetectorOptions& options = {},
                                   Weights weights = {}, const Context& context = {});

}  // namespace dmx::novelty
