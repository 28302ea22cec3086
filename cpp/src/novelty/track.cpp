#include "novelty/track.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <utility>

#include "linalg/column_tile.hpp"
#include "novelty/median_window.hpp"
#include "novelty/sum_window.hpp"
#include "novelty/window_lanes.hpp"

namespace dmx::novelty {
namespace {

template <class Queue>
class QueueTrack : public Track {
 public:
  QueueTrack(const Rule& rule, Queue queue, const Held& held)
      : rule_(rule), queue_(std::move(queue)), times_(held.times.begin(), held.times.end()) {
    queue_.assign(held.values, held.in_front);
  }

  Step step(double value, Time time) final {
    if (rule_.count == 0) forget(time - Time{rule_.span}, rule_.looks_back);
    if (std::isnan(value)) {
      return rule_.statistic == Statistic::score ? Step{not_a_number, size()} : answer(value);
    }
    if (!rule_.looks_back) take(value, time);
    const Step result = answer(value);
    if (rule_.looks_back) take(value, time);
    return result;
  }

  void roll(const Stretch& stretch, const Job& job) override {
    step_through(stretch, {0, std::ssize(stretch.values)}, job);
  }

  Index size() const final { return queue_.size(); }
  Held held() const final {
    return {queue_.values(), {times_.begin(), times_.end()}, queue_.front_size()};
  }

 protected:
  void step_through(const Stretch& stretch, Range rows, const Job& job) {
    for (Index i = rows.first; i < rows.end(); ++i) {
      if (i % 65536 == 65535) job.checkpoint();
      const Step result = step(stretch.values[i], rule_.count == 0 ? stretch.times[i] : Time{});
      stretch.answers[i] = result.answer;
      if (stretch.sizes != nullptr) stretch.sizes[i] = static_cast<double>(result.size);
    }
  }

  Step answer(double value) {
    return {size() < rule_.fewest ? not_a_number : queue_.answer(value, rule_.ddof), size()};
  }

  const Rule& rule() const { return rule_; }
  Queue& queue() { return queue_; }

 private:
  void take(double value, Time time) {
    queue_.push(value);
    if (rule_.count == 0) return times_.push_back(time);
    if (size() > rule_.count) queue_.pop();
  }

  void forget(Time limit, bool keep_limit) {
    if (std::isnan(limit.high)) return;  // It overflowed, so nothing is that old.
    while (!times_.empty() &&
           (keep_limit ? is_earlier(times_.front(), limit) : !is_earlier(limit, times_.front()))) {
      times_.pop_front();
      queue_.pop();
    }
  }

  Rule rule_;
  Queue queue_;
  std::deque<Time> times_;
};

// A window of a fixed count, which passes long stretches to the vector lanes.
template <Statistic S>
class LaneTrack final : public QueueTrack<SumWindow<S>> {
 public:
  using QueueTrack<SumWindow<S>>::QueueTrack;

  void roll(const Stretch& stretch, const Job& job) override {
    const Index window = this->rule().count;
    const Index n = std::ssize(stretch.values);
    Index done = 0;
    while (done < n && this->size() < window) {
      const Index count = std::min(n - done, window - this->size());
      this->step_through(stretch, {done, count}, job);
      done += count;
    }
    if ((n - done) / 4 < window || this->rule().fewest > window) {
      return this->step_through(stretch, {done, n - done}, job);
    }
    if (stretch.sizes != nullptr) std::fill(stretch.sizes + done, stretch.sizes + n, window);
    roll_full(stretch.values.subspan(done), stretch.answers + done, job);
  }

 private:
  void roll_full(std::span<const double> values, double* answers, const Job& job) {
    const Index n = std::ssize(values);
    const Index plain = plain_prefix(values);
    if (plain == n || count_numbers(values) == n) return roll_numbers(values, plain, answers, job);
    // The answers of the numbers go to the end, and are spread out from the start.
    Matrix<double> buffer(1, n + 8);
    const std::span<const double> numbers(buffer.data(), copy_numbers(values, buffer.data()));
    double* next = answers + (n - std::ssize(numbers));
    double last = this->answer(not_a_number).answer;
    roll_numbers(numbers, plain_prefix(numbers), next, job);
    for (Index i = 0; i < n; ++i) {
      if (!std::isnan(values[i])) last = *next++;
      answers[i] = S == Statistic::score && std::isnan(values[i]) ? not_a_number : last;
    }
  }

  // The values before `plain_end` are plain.
  void roll_numbers(std::span<const double> values, Index plain_end, double* answers,
                    const Job& job) {
    const Index window = this->rule().count;
    const Index n = std::ssize(values);
    for (Index done = 0; done < n;) {
      const Index count = std::min(n - done, this->queue().front_size());
      this->step_through({values, nullptr, answers, nullptr}, {done, count}, job);
      done += count;
      const Index start = done - window;
      if (start < 0) continue;
      if (plain_end < start) plain_end = start + plain_prefix(values.subspan(start));
      const Index length = (plain_end - done) / window * window;
      if (length < 2 * window) continue;
      if (!lanes_) lanes_.emplace(window, this->rule().ddof);
      // The window before a value is the one that ends with the row before it.
      const Index lag = S == Statistic::score ? 0 : 1;
      lanes_->roll(values.subspan(start, window + length), answers + done - lag, job);
      done += length;
      this->queue().assign(values.subspan(done - window, window), window);
      if (lag == 1) answers[done - 1] = this->answer(not_a_number).answer;
    }
  }

  std::optional<WindowLanes<S>> lanes_;
};

template <Statistic S>
std::unique_ptr<Track> make_summing(const Rule& rule, const Held& held) {
  const bool suits_lanes = rule.count > 0 && rule.looks_back == (S == Statistic::score);
  if (suits_lanes) return std::make_unique<LaneTrack<S>>(rule, SumWindow<S>(), held);
  return std::make_unique<QueueTrack<SumWindow<S>>>(rule, SumWindow<S>(), held);
}

}  // namespace

std::unique_ptr<Track> Track::make(const Rule& rule, const Held& held) {
  if (rule.robust) {
    return std::make_unique<QueueTrack<MedianWindow>>(rule, MedianWindow(rule.statistic), held);
  }
  if (rule.statistic == Statistic::mean) return make_summing<Statistic::mean>(rule, held);
  if (rule.statistic == Statistic::score) return make_summing<Statistic::score>(rule, held);
  return make_summing<Statistic::deviation>(rule, held);
}

}  // namespace dmx::novelty
