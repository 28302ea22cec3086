#include "novelty/seasons.hpp"

#include <cmath>
#include <set>

#include "base/checks.hpp"
#include "base/rows.hpp"
#include "linalg/vector.hpp"

namespace dmx::novelty {
namespace {

// Enough for each second of a week. Times that jitter would have no end of phases.
constexpr std::size_t max_phases = 1 << 20;

}  // namespace

void check_columns(Index cols, Index before) {
  require(cols > 0, "the values have no columns");
  require(before == 0 || cols == before, "the values have ", cols,
          " columns, but those before them had ", before,
          cols == 1 ? ": a vector is one series, so pass a single row as a table" : "");
}

Seasons::Seasons(const Rule& rule, const Window& window, const std::vector<SeasonSnapshot>& seasons,
                 Time last, Index rows_seen)
    : rule_(rule), period_(window.period.value_or(0)), last_(last), rows_seen_(rows_seen) {
  if (window.period) require_positive("period", period_);
  if (window.resolution) {
    require(window.period.has_value(),
            "resolution rounds the phases of a period, but there is none");
    require_positive("resolution", *window.resolution);
    require(*window.resolution <= period_, "resolution must be at most the period");
    slots_ = std::min(std::round(period_ / *window.resolution), slots_);
  }
  for (const SeasonSnapshot& season : seasons) {
    streams_.try_emplace(season.phase, rule, season.columns, season.last_local);
  }
}

Index Seasons::phase_of(const Times& times, Index row) const {
  if (period_ == 0) return 0;
  if (count_of(times) == 0) return (rows_seen_ + row) % static_cast<Index>(period_);
  const Time time = time_at(local_of(times), row);
  const double periods = (std::fmod(time.high, period_) + std::fmod(time.low, period_)) / period_;
  require(std::isfinite(periods), "times overflows at position ", row);
  return std::llround((periods - std::floor(periods)) * slots_) % static_cast<Index>(slots_);
}

void Seasons::check(Index rows, Index cols, const Times& times) const {
  check_columns(cols, this->cols());
  require(rule_.count > 0 || rows == 0 || count_of(times) > 0,
          "a span needs times, one for each row");
  check_times(times, rows, last_);
  if (period_ == 0 || rows == 0) return;
  const bool has_times = count_of(times) > 0;
  require(rows_seen_ == 0 || has_times == is_earlier(before_all_times, last_),
          "with a period, give times for all rows or for none");
  require(has_times || (period_ == std::floor(period_) && period_ <= max_phases), "period is ",
          period_, ", but without times must be a whole number of rows, up to ", max_phases);
  if (streams_.size() + rows <= max_phases) return;
  std::set<Index> fresh;
  for (Index i = 0; i < rows; ++i) {
    if (const Index phase = phase_of(times, i); !streams_.contains(phase)) fresh.insert(phase);
    require(streams_.size() + fresh.size() <= max_phases, "the times fall at over ", max_phases,
            " phases of the period: set a coarser resolution");
  }
}

void Seasons::roll(const Table& x, const Times& times, const Stream::Results& results,
                   const Job& job) {
  if (x.rows() == 0) return;
  period_ == 0 ? stream_at(0).roll(x, times, results, job) : roll_phases(x, times, results, job);
  if (count_of(times) > 0) last_ = time_at(times, x.rows() - 1);
  rows_seen_ += x.rows();
}

void Seasons::roll_phases(const Table& x, const Times& times, const Stream::Results& results,
                          const Job& job) {
  std::map<Index, std::vector<Index>> by_phase;
  auto next = by_phase.end();  // Rows mostly take the phases in turn.
  for (Index i = 0; i < x.rows(); ++i) {
    if (i % 65536 == 65535) job.checkpoint();
    next = by_phase.try_emplace(next, phase_of(times, i));
    (next++)->second.push_back(i);
  }
  constexpr double bytes_per_window = 400;
  job.require_memory(bytes_per_window * static_cast<double>(by_phase.size() * x.cols()),
                     "a window for each phase", "set a coarser resolution, or take fewer columns");
  std::vector<std::pair<Stream*, RowList>> tasks;
  tasks.reserve(by_phase.size());
  for (const auto& [phase, rows] : by_phase) tasks.emplace_back(&stream_at(phase), rows);
  Stage stage(job, "rolling", static_cast<double>(x.rows()));
  const int members = team_size(job, std::ssize(tasks), Work(x.rows(), x.cols(), 256));
  run_team(job, members, std::ssize(tasks), [&](Index task, int) {
    const auto [stream, rows] = tasks[task];
    const auto own = [&, some = rows](auto all) {
      return pick(all, all.empty() ? RowList() : some);
    };
    const Index count = std::ssize(rows);
    Matrix<double> answers(count, x.cols());
    Matrix<double> sizes(results.sizes.data == nullptr ? 0 : count, x.cols());
    stream->roll(pick_rows(x, rows),
                 {own(times.numbers), own(times.ticks), times.tick_length, own(times.local_ticks)},
                 {answers, sizes.size() > 0 ? sizes.view() : MatrixView<double>{}},
                 job.split(members));
    for (Index k = 0; k < count; ++k) {
      std::copy_n(answers.row(k), x.cols(), results.answers.row(rows[k]));
      if (sizes.size() > 0) std::copy_n(sizes.row(k), x.cols(), results.sizes.row(rows[k]));
    }
    stage.advance(static_cast<double>(count));
  });
}

ColumnWindow::Step Seasons::step(double value, const Times& time) {
  const ColumnWindow::Step result = stream_at(phase_of(time, 0)).step(value, time);
  if (count_of(time) > 0) last_ = time_at(time, 0);
  ++rows_seen_;
  return result;
}

double Seasons::values_held() const {
  if (streams_.empty()) return 0;
  if (period_ == 0) return static_cast<double>(streams_.begin()->second.values_held());
  const Index longest = std::max<Index>(std::min(rule_.count, rows_seen_), 16);
  return static_cast<double>(std::ssize(streams_) * cols()) * static_cast<double>(longest);
}

std::vector<SeasonSnapshot> Seasons::snapshot() const {
  std::vector<SeasonSnapshot> seasons;
  seasons.reserve(streams_.size());
  for (const auto& [phase, stream] : streams_)
    seasons.push_back({phase, stream.snapshot(), stream.last_local_time()});
  return seasons;
}

}  // namespace dmx::novelty
