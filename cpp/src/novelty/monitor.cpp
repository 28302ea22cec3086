// Streaming novelty detection by rolling z-scores, with a fixed threshold or one from Student's t.
#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/quantiles.hpp"
#include "dmx/novelty.hpp"
#include "novelty/monitor_record.hpp"
#include "novelty/seasons.hpp"

namespace dmx::novelty {
namespace {

class Alarm {
 public:
  explicit Alarm(const MonitorOptions& options) : rate_(options.false_alarm_rate.value_or(0)) {
    require_positive("threshold", options.threshold);
    if (options.false_alarm_rate) {
      require(rate_ > 0 && rate_ < 1, "false_alarm_rate is ", rate_,
              ", but must be between 0 and 1");
      require(!options.window.robust,
              "false_alarm_rate rests on Student's t, which robust scores do not follow: set a "
              "threshold");
    }
    lowest_threshold_ = rate_ > 0 ? normal_quantile(rate_) : options.threshold;
  }

  bool needs_sizes() const { return rate_ > 0; }

  // A new normal value's z-score against n others is sqrt(1 + 1 / n) times Student's t with n - 1
  // degrees of freedom.
  bool is_novel(double score, double size) {
    if (!(std::abs(score) > lowest_threshold_)) return false;
    if (rate_ == 0) return true;
    if (size != last_size_) last_threshold_ = t_quantile(rate_, size - 1) * std::sqrt(1 + 1 / size);
    last_size_ = size;
    return std::abs(score) > last_threshold_;
  }

 private:
  double rate_;
  double lowest_threshold_ = 0;
  double last_size_ = 0;
  double last_threshold_ = 0;
};

}  // namespace

struct Monitor::State {
  MonitorOptions options;
  Seasons stream;
  Alarm alarm;

  explicit State(const MonitorSnapshot& snapshot)
      : options(snapshot.options),
        stream(Rule::of(Statistic::zscore, options.window), options.window, snapshot.seasons,
               snapshot.last_time, snapshot.rows_seen),
        alarm(options) {}

  MonitorSnapshot snapshot() const {
    return {options, stream.snapshot(), stream.last_time(), stream.rows_seen()};
  }

  Scores update(const Table& x, const Times& times, const Job& job) {
    Scores scores{{x.rows(), x.cols()}, {x.rows(), x.cols()}};
    Matrix<double> sizes =
        alarm.needs_sizes() ? Matrix<double>(x.rows(), x.cols()) : Matrix<double>();
    stream.roll(x, times, {scores.z, alarm.needs_sizes() ? sizes.view() : MatrixView<double>{}},
                job);
    parallel_for(job, Blocks{scores.z.size(), 1 << 14}, Work(scores.z.size(), 8), [&](Range some) {
      Alarm own = alarm;
      for (Index i = some.first; i < some.end(); ++i) {
        scores.is_novel.data()[i] =
            own.is_novel(scores.z.data()[i], own.needs_sizes() ? sizes.data()[i] : 0);
      }
    });
    return scores;
  }
};

Monitor::Monitor(const MonitorOptions& options)
    : state_(std::make_unique<State>(MonitorSnapshot{options})) {}
Monitor::Monitor(const Record& record)
    : state_(std::make_unique<State>(MonitorSnapshot::of(record))) {}
Monitor::Monitor(const Monitor& other)
    : state_(std::make_unique<State>(other.state_->snapshot())) {}
Monitor::~Monitor() = default;

Monitor& Monitor::operator=(const Monitor& other) {
  if (this != &other) state_ = std::make_unique<State>(other.state_->snapshot());
  return *this;
}

Monitor::Scores Monitor::update(const Table& x, const Times& times, const Context& context) {
  const Job job(context);
  require(!x.is_sparse(), "the values are sparse, but must be dense");
  state_->stream.check(x.rows(), x.cols(), times);
  const Index size = x.rows() * x.cols();
  // A z-score, a flag and perhaps the window's size.
  const double bytes_per_value = state_->alarm.needs_sizes() ? 17 : 9;
  job.require_memory(bytes_per_value * static_cast<double>(size), "scoring these values",
                     "pass smaller batches");
  // A batch that is quicker than copying the windows cannot be cancelled. Others work on a copy.
  // Scoring a value is taken to cost as much as copying this many.
  constexpr double copies_per_score = 4;
  constexpr double brief_batch = 1 << 15;
  if (static_cast<double>(size) <
      std::max(brief_batch, state_->stream.values_held() / copies_per_score)) {
    const Context unbroken{.threads = context.threads};
    return state_->update(x, times, Job(unbroken));
  }
  auto next = std::make_unique<State>(state_->snapshot());
  Scores scores = next->update(x, times, job);
  state_ = std::move(next);
  return scores;
}

Monitor::Score Monitor::step(double value, const Times& time) {
  state_->stream.check(1, 1, time);
  const auto [z, size] = state_->stream.step(value, time);
  return {z, state_->alarm.is_novel(z, static_cast<double>(size))};
}

const MonitorOptions& Monitor::options() const {
  return state_->options;
}

Index Monitor::rows_seen() const {
  return state_->stream.rows_seen();
}

Index Monitor::features() const {
  return state_->stream.cols();
}

Record Monitor::record() const {
  return state_->snapshot().record();
}

}  // namespace dmx::novelty
