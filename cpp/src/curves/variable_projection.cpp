// Variable projection (Golub and Pereyra, 1973), to
//
//   minimise sum_i w_i (y_i - amplitude exp(rate t_i))^2.
//
// For a given rate the best amplitude is a ratio of sums. That leaves one unknown: a geometric grid
// of rates brackets every minimum, and the Illinois method finds the zero of the derivative in
// each.
#include "curves/variable_projection.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "exact/double_double.hpp"

namespace dmx::curves {
namespace {

// The grid is scanned on this many bin means, if there are over twice as many points.
constexpr Index bins = 2048;

struct Trial {
  Exponential curve;
  double error;
  double derivative;  // Of the error, by the rate.
};

class ProjectedError {
 public:
  ProjectedError(const Observations& data, const Job& job)
      : data_(data), job_(job), ends_(std::ranges::minmax(data.t)), shape_(1, std::ssize(data.t)) {}

  Trial operator()(double rate) {
    const double top = rate > 0 ? ends_.max : ends_.min;
    const auto [squares, moment, matches] = sum([&](Index i) {
      const double exponent = rate * (data_.t[i] - top);
      const double e = shape_(0, i) = exponent < -700 ? 0 : std::exp(exponent);
      const double weighted = data_.weights[i] * e;
      return Terms{weighted * e, weighted * e * (data_.t[i] - top), weighted * data_.y[i]};
    });
    const double amplitude = matches / squares;
    // About this point, the amplitude's rounding does not reach the derivative.
    const double middle = moment / squares;
    const Terms sums = sum([&](Index i) {
      const double residual = data_.y[i] - amplitude * shape_(0, i);
      const double weighted = data_.weights[i] * residual;
      return Terms{weighted * residual, weighted * shape_(0, i) * (data_.t[i] - top - middle), 0};
    });
    return {{amplitude, rate, top}, sums[0], -2 * amplitude * sums[1]};
  }

 private:
  using Terms = std::array<double, 3>;

  template <class Term>
  Terms sum(Term term) const {
    const Blocks blocks{shape_.size(), 4096};
    std::vector<Terms> parts(blocks.count());
    parallel_for(job_, blocks.count(), Work(shape_.size(), 64), [&](Index block) {
      Terms part{};
      for (Index i = blocks[block].first; i < blocks[block].end(); ++i)
        std::ranges::transform(part, term(i), part.begin(), std::plus());
      parts[block] = part;
    });
    Terms all{};
    for (const Terms& part : parts) std::ranges::transform(all, part, all.begin(), std::plus());
    return all;
  }

  const Observations& data_;
  const Job& job_;
  std::ranges::minmax_result<double> ends_;
  Matrix<double> shape_;
};

// The gap from each end of t to the nearest other value.
std::array<double, 2> end_gaps(std::span<const double> t) {
  const auto [lowest, highest] = std::ranges::minmax(t);
  std::array gaps{infinity, infinity};
  for (const double value : t) {
    if (value > lowest) gaps[0] = std::min(gaps[0], value - lowest);
    if (value < highest) gaps[1] = std::min(gaps[1], highest - value);
  }
  return gaps;
}

// It ends where the curve's second value is lost beside its first.
std::vector<double> rate_grid(std::array<double, 2> gaps) {
  std::vector<double> rates{0};
  for (int side = 0; side < 2; ++side) {
    double rate = 0;
    while (rate * gaps[side] < 200 && rate < 1e18) {
      rate = 1.2 * rate + 0.1;
      rates.push_back(side == 0 ? -rate : rate);
    }
  }
  std::ranges::sort(rates);
  return rates;
}

// Means over bins of t, as a view of `means`. A steep curve sees only an end, so the bins narrow
// toward both.
Observations binned(const Observations& data, std::array<double, 2> gaps, Matrix<double>& means,
                    const Job& job) {
  const auto [lowest, highest] = std::ranges::minmax(data.t);
  const auto place = [&](double t) {
    return std::log((t - lowest + gaps[0]) / (highest - t + gaps[1]));
  };
  const double first = place(lowest);
  const double width = (place(highest) - first) / (bins - 1);
  std::vector<std::array<double, 3>> sums(bins);
  for (std::size_t i = 0; i < data.t.size(); ++i) {
    if (i % 65536 == 0) job.checkpoint();
    auto& bin =
        sums[std::clamp<Index>(std::llround((place(data.t[i]) - first) / width), 0, bins - 1)];
    bin = {bin[0] + data.weights[i] * data.t[i], bin[1] + data.weights[i] * data.y[i],
           bin[2] + data.weights[i]};
  }
  means = Matrix<double>(3, bins);
  Index used = 0;
  for (const auto [t, y, weight] : sums) {
    if (weight == 0) continue;
    means(0, used) = t / weight;
    means(1, used) = y / weight;
    means(2, used++) = weight;
  }
  return {std::span(means.row(0), used), std::span(means.row(1), used),
          std::span(means.row(2), used)};
}

// The error falls at `low`, and does not at `high`. The Illinois variant of regula falsi (Dowell
// and Jarratt, 1971), with a bisection every eighth step.
Trial illinois(ProjectedError& profile, Trial low, Trial high) {
  std::array derivatives{low.derivative, high.derivative};
  int last_side = -1;
  for (int step = 1; step < 300 && high.derivative != 0; ++step) {
    const double a = low.curve.rate;
    const double b = high.curve.rate;
    const double resolution = 0x1p-52 * std::max({std::abs(a), std::abs(b), 1.0});
    if (b - a <= 4 * resolution) break;
    const double share = step % 8 == 0 ? 0.5 : derivatives[0] / (derivatives[0] - derivatives[1]);
    const Trial next =
        profile(std::clamp(a + (b - a) * share, a + 2 * resolution, b - 2 * resolution));
    const int side = next.derivative < 0 ? 0 : 1;
    (side == 0 ? low : high) = next;
    derivatives[side] = next.derivative;
    if (side == last_side) derivatives[1 - side] /= 2;
    last_side = side;
  }
  return -low.derivative < high.derivative ? low : high;
}

// Walks downhill from a grid point until the derivative changes sign. Gives nothing if the grid
// ends first.
std::optional<Trial> descend(ProjectedError& profile, const std::vector<double>& rates,
                             Index index) {
  Trial here = profile(rates[index]);
  const Index step = here.derivative < 0 ? 1 : -1;
  for (index += step; index >= 0 && index < std::ssize(rates); index += step) {
    const Trial next = profile(rates[index]);
    if ((next.derivative < 0) != (step > 0))
      return step > 0 ? illinois(profile, here, next) : illinois(profile, next, here);
    here = next;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Exponential> fit_by_variable_projection(const Observations& data, const Job& job) {
  if (std::ranges::count(data.y, 0.0) == std::ssize(data.y)) return Exponential{0, 0, 0};
  const std::array<double, 2> gaps = end_gaps(data.t);
  const std::vector<double> rates = rate_grid(gaps);
  Matrix<double> means;
  const Observations few = std::ssize(data.t) > 2 * bins ? binned(data, gaps, means, job) : data;
  ProjectedError coarse(few, job);
  std::vector<std::pair<double, Index>> minima;
  Trial before = coarse(rates[0]);
  for (Index index = 1; index < std::ssize(rates); ++index) {
    const Trial next = coarse(rates[index]);
    if (before.derivative < 0 && next.derivative >= 0)
      minima.emplace_back(illinois(coarse, before, next).error, index - 1);
    before = next;
  }
  std::ranges::sort(minima);
  minima.resize(std::min<std::size_t>(minima.size(), 2));

  ProjectedError exact(data, job);
  std::optional<Trial> best;
  for (const auto& [error, index] : minima) {
    const std::optional<Trial> found = descend(exact, rates, index);
    if (found && (!best || found->error < best->error)) best = found;
  }
  double total = 0;
  for (std::size_t i = 0; i < data.y.size(); ++i) total += data.weights[i] * data.y[i] * data.y[i];
  const double at_ends = std::min(exact(rates.front()).error, exact(rates.back()).error);
  if (!best || best->error > at_ends * (1 + 1e-9) + 1e-30 * total) return std::nullopt;
  return best->curve;
}

}  // namespace dmx::curves
