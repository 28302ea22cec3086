#include "cluster/manifolds/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace dmx::cluster {
namespace {

constexpr Index bins = Histogram::bins;

// The rows in some bins. Lengths are in bins.
struct Mode {
  double rows;
  double mean;
  double standard_deviation;
};

class CumulativeSums {
 public:
  explicit CumulativeSums(const Histogram& histogram) {
    for (Index bin = 0; bin < bins; ++bin) {
      const auto count = static_cast<double>(histogram.counts[bin]);
      const double middle = static_cast<double>(bin) + 0.5;
      rows_[bin + 1] = rows_[bin] + count;
      lengths_[bin + 1] = lengths_[bin] + count * middle;
      squares_[bin + 1] = squares_[bin] + count * middle * middle;
    }
  }

  double total() const { return rows_[bins]; }

  // The least variance is that of rows spread evenly over one bin.
  Mode mode(Index first, Index end) const {
    const double rows = rows_[end] - rows_[first];
    const double mean = (lengths_[end] - lengths_[first]) / rows;
    const double variance = (squares_[end] - squares_[first]) / rows - mean * mean;
    return {rows, mean, std::sqrt(std::max(variance, 1.0 / 12))};
  }

  double below(double place) const {
    place = std::clamp<double>(place, 0, bins);
    const Index bin = std::min(static_cast<Index>(place), bins - 1);
    return std::lerp(rows_[bin], rows_[bin + 1], place - static_cast<double>(bin));
  }

 private:
  std::array<double, bins + 1> rows_ = {};
  std::array<double, bins + 1> lengths_ = {};
  std::array<double, bins + 1> squares_ = {};
};

double criterion(const Mode& near, const Mode& far) {
  const auto part = [total = near.rows + far.rows](const Mode& side) {
    return side.rows / total * std::log(side.standard_deviation * total / side.rows);
  };
  return 1 + 2 * (part(near) + part(far));
}

// The log likelihood ratio of two Poisson rates against one, if the valley, which is `widths` times
// as wide as the peak, has at most a third of its density.
double log_likelihood_ratio(double peak, double valley, double widths) {
  if (3 * valley > peak * widths) return 0;
  const double rate = (peak + valley) / (1 + widths);
  const auto term = [](double observed, double expected) {
    return observed > 0 ? observed * std::log(observed / expected) : 0;
  };
  return term(peak, rate) + term(valley, rate * widths);
}

// J also has minima in the tail of one mode, and in the noise of a few rows.
bool is_valley(const CumulativeSums& sums, Index edge, Index dimension) {
  const Mode near = sums.mode(0, edge);
  const Mode far = sums.mode(edge, bins);
  const auto place = static_cast<double>(edge);
  // A flat passes through this many rows at will, which also brings it nearer those it was fit to.
  const auto free_rows = static_cast<double>(dimension + 1);
  if (far.mean - place < 3 * near.standard_deviation ||
      far.mean * (near.rows - free_rows) < 1.25 * near.mean * (near.rows + free_rows)) {
    return false;
  }
  const double width = std::max(2.5 * near.standard_deviation, 1.0);
  const double start = std::max(near.mean - width / 2, 0.0);
  const double end = std::min(start + width, place);
  const double peak = sums.below(end) - sums.below(start) - free_rows;
  // A long tail goes on falling, where a background levels off.
  const double first = sums.below(place + width) - near.rows;
  const double second = sums.below(place + 2 * width) - sums.below(place + width);
  if (12 * first > peak && second < 0.7 * first) return false;
  // Noise in many directions adds a constant to each square, which piles the distances along one
  // more direction into a false peak. Widths are measured without it.
  const auto beyond = [start](double distance) {
    return std::sqrt(std::max(distance * distance - start * start, 0.0));
  };
  // The best of many flats is being tested, and there are more of them in a higher dimension.
  const double needed = 8 + 0.5 * free_rows * std::log(sums.total());
  const auto is_significant = [&](double from, double to) {
    const double widths = (beyond(to) - beyond(from)) / beyond(end);
    return log_likelihood_ratio(peak, sums.below(to) - sums.below(from), widths) >= needed;
  };
  for (Index widths = 1; place + static_cast<double>(widths) * width <= far.mean; widths *= 2) {
    if (is_significant(place, place + static_cast<double>(widths) * width)) return true;
  }
  return is_significant(place - width / 2, place + width / 2);
}

}  // namespace

void Histogram::add(std::span<const double> distances) {
  const double factor = 1 / width;
  for (const double distance : distances) {
    if (const double place = distance * factor; place < bins) ++counts[static_cast<Index>(place)];
  }
}

std::optional<double> minimum_error_threshold(const Histogram& histogram, Index dimension,
                                              Index least_rows) {
  const CumulativeSums sums(histogram);
  // J is level across empty bins, so it is taken after each bin that has rows.
  std::vector<Index> filled;
  for (Index bin = 0; bin < bins; ++bin) {
    if (histogram.counts[bin] > 0) filled.push_back(bin);
  }
  std::vector<double> values;
  for (Index k = 0; k + 1 < std::ssize(filled); ++k) {
    values.push_back(criterion(sums.mode(0, filled[k] + 1), sums.mode(filled[k] + 1, bins)));
  }
  for (Index k = 0; k < std::ssize(values); ++k) {
    const Index edge = filled[k] + 1;
    const bool least = (k == 0 || values[k] <= values[k - 1]) &&
                       (k + 1 == std::ssize(values) || values[k] <= values[k + 1]);
    const bool level = filled[k + 1] - edge >= 2;
    if ((least || level) && sums.mode(0, edge).rows >= static_cast<double>(least_rows) &&
        is_valley(sums, edge, dimension)) {
      return histogram.width * static_cast<double>(edge + filled[k + 1]) / 2;
    }
  }
  return std::nullopt;
}

}  // namespace dmx::cluster
