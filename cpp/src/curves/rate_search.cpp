// For a given rate the best amplitude is a ratio of sums (Golub and Pereyra, 1973). That leaves one
// unknown: a ladder of rates brackets every minimum, and the secant rule closes in on each.
#include "curves/rate_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "exact/double_double.hpp"

namespace dmx::linear_model {
namespace {

constexpr Index bins = 2048;

struct Trial {
  Growth growth;
  double error;
  double slope;  // Of the error, by the rate.
};

class Profile {
 public:
  Profile(const Samples& samples, const Job& job)
      : samples_(samples),
        job_(job),
        ends_(std::ranges::minmax(samples.t)),
        shape_(1, std::ssize(samples.t)) {}

  Trial operator()(double rate) {
    const double top = rate > 0 ? ends_.max : ends_.min;
    const auto [squares, moment, matches] = sum([&](Index i) {
      const double exponent = rate * (samples_.t[i] - top);
      const double e = shape_(0, i) = exponent < -700 ? 0 : std::exp(exponent);
      const double weighted = samples_.weights[i] * e;
      return Terms{weighted * e, weighted * e * (samples_.t[i] - top), weighted * samples_.y[i]};
    });
    const double amplitude = matches / squares;
    // About this point, the amplitude's rounding does not reach the slope.
    const double middle = moment / squares;
    const Terms sums = sum([&](Index i) {
      const double residual = samples_.y[i] - amplitude * shape_(0, i);
      const double weighted = samples_.weights[i] * residual;
      return Terms{weighted * residual, weighted * shape_(0, i) * (samples_.t[i] - top - middle),
                   0};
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

  const Samples& samples_;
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
std::vector<double> ladder(std::array<double, 2> gaps) {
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
Samples binned(const Samples& samples, std::array<double, 2> gaps, Matrix<double>& means,
               const Job& job) {
  const auto [lowest, highest] = std::ranges::minmax(samples.t);
  const auto place = [&](double t) {
    return std::log((t - lowest + gaps[0]) / (highest - t + gaps[1]));
  };
  const double first = place(lowest);
  const double width = (place(highest) - first) / (bins - 1);
  std::vector<std::array<double, 3>> sums(bins);
  for (std::size_t i = 0; i < samples.t.size(); ++i) {
    if (i % 65536 == 0) job.checkpoint();
    auto& bin =
        sums[std::clamp<Index>(std::llround((place(samples.t[i]) - first) / width), 0, bins - 1)];
    bin = {bin[0] + samples.weights[i] * samples.t[i], bin[1] + samples.weights[i] * samples.y[i],
           bin[2] + samples.weights[i]};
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

// The error falls at `low`, and does not at `high`. The Illinois rule, with a halving now and then.
Trial close_in(Profile& profile, Trial low, Trial high) {
  std::array slopes{low.slope, high.slope};
  int last_side = -1;
  for (int step = 1; step < 300 && high.slope != 0; ++step) {
    const double a = low.growth.rate;
    const double b = high.growth.rate;
    const double resolution = 0x1p-52 * std::max({std::abs(a), std::abs(b), 1.0});
    if (b - a <= 4 * resolution) break;
    const double share = step % 8 == 0 ? 0.5 : slopes[0] / (slopes[0] - slopes[1]);
    const Trial next =
        profile(std::clamp(a + (b - a) * share, a + 2 * resolution, b - 2 * resolution));
    const int side = next.slope < 0 ? 0 : 1;
    (side == 0 ? low : high) = next;
    slopes[side] = next.slope;
    if (side == last_side) slopes[1 - side] /= 2;
    last_side = side;
  }
  return -low.slope < high.slope ? low : high;
}

// Walks downhill from a rung until the slope turns. Gives nothing if the ladder ends first.
std::optional<Trial> descend(Profile& profile, const std::vector<double>& rates, Index rung) {
  Trial here = profile(rates[rung]);
  const Index step = here.slope < 0 ? 1 : -1;
  for (rung += step; rung >= 0 && rung < std::ssize(rates); rung += step) {
    const Trial next = profile(rates[rung]);
    if ((next.slope < 0) != (step > 0))
      return step > 0 ? close_in(profile, here, next) : close_in(profile, next, here);
    here = next;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Growth> best_growth(const Samples& samples, const Job& job) {
  if (std::ranges::count(samples.y, 0.0) == std::ssize(samples.y)) return Growth{0, 0, 0};
  const std::array<double, 2> gaps = end_gaps(samples.t);
  const std::vector<double> rates = ladder(gaps);
  Matrix<double> means;
  const Samples few =
      std::ssize(samples.t) > 2 * bins ? binned(samples, gaps, means, job) : samples;
  Profile rough(few, job);
  std::vector<std::pair<double, Index>> minima;
  Trial before = rough(rates[0]);
  for (Index rung = 1; rung < std::ssize(rates); ++rung) {
    const Trial next = rough(rates[rung]);
    if (before.slope < 0 && next.slope >= 0)
      minima.emplace_back(close_in(rough, before, next).error, rung - 1);
    before = next;
  }
  std::ranges::sort(minima);
  minima.resize(std::min<std::size_t>(minima.size(), 2));

  Profile exact(samples, job);
  std::optional<Trial> best;
  for (const auto& [error, rung] : minima) {
    const std::optional<Trial> found = descend(exact, rates, rung);
    if (found && (!best || found->error < best->error)) best = found;
  }
  double total = 0;
  for (std::size_t i = 0; i < samples.y.size(); ++i)
    total += samples.weights[i] * samples.y[i] * samples.y[i];
  const double at_ends = std::min(exact(rates.front()).error, exact(rates.back()).error);
  if (!best || best->error > at_ends * (1 + 1e-9) + 1e-30 * total) return std::nullopt;
  return best->growth;
}

}  // namespace dmx::linear_model
