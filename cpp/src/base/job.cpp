#include "base/job.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <thread>

#include "base/checks.hpp"

namespace dmx {
namespace {

using Clock = std::chrono::steady_clock;

std::string readable_size(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return message(std::setprecision(3), bytes, " ", units[unit]);
}

}  // namespace

struct Job::State {
  explicit State(const Context& settings) : context(settings), threads(settings.threads) {}

  const Context& context;
  std::atomic<int> threads;
  std::atomic<bool> cancelled = false;
  const std::thread::id caller = std::this_thread::get_id();
  const Clock::time_point start = Clock::now();

  // Only the calling thread touches these.
  Clock::time_point last_report = start;
  const Stage* stage = nullptr;

  bool on_caller() const { return std::this_thread::get_id() == caller; }
  double time_left() const {
    return context.time_limit - std::chrono::duration<double>(Clock::now() - start).count();
  }
};

Job::Job(const Context& context) : state_(std::make_shared<State>(context)) {
  require(context.threads >= 0, "threads is ", context.threads, ", but must not be negative");
  require(context.time_limit > 0, "time_limit is ", context.time_limit, ", but must be positive");
}

int Job::threads() const {
  // Asking the system takes longer than a small call does, so it waits until someone needs it.
  if (state_->threads == 0) state_->threads = default_threads();
  return std::max(state_->threads / ways_, 1);
}

Job Job::split(int ways) const {
  Job part = *this;
  part.ways_ *= std::max(ways, 1);
  return part;
}

void Job::checkpoint() const {
  State& state = *state_;
  if (state.cancelled) throw Cancelled();
  if (!state.context.progress || !state.on_caller()) return;
  if (Clock::now() - state.last_report < report_interval) return;
  try {
    const Progress progress = state.stage != nullptr ? state.stage->progress() : Progress{};
    if (!state.context.progress(progress)) throw Cancelled();
  } catch (...) {
    state.cancelled = true;
    throw;
  }
  state.last_report = Clock::now();
}

bool Job::out_of_time() const {
  return state_->time_left() < 0;
}

Context Job::nested() const {
  Context inner = state_->context;
  inner.time_limit = std::max(state_->time_left(), 1e-9);
  inner.progress = [job = *this](const Progress&) { return job.checkpoint(), true; };
  return inner;
}

double Job::memory_limit() const {
  const std::size_t limit = state_->context.memory_limit;
  return static_cast<double>(limit != 0 ? limit : default_memory_limit());
}

bool Job::has_memory(double bytes) const {
  // Bytes below which the system is not asked for its limit, which would slow a small call.
  constexpr double fits_any_machine = 16e6;
  return (state_->context.memory_limit == 0 && bytes < fits_any_machine) || bytes <= memory_limit();
}

void Job::require_memory(double bytes, std::string_view work, std::string_view remedy) const {
  if (has_memory(bytes)) return;
  const double limit = memory_limit();
  throw MemoryLimitError(message(work, " needs ", readable_size(bytes), ", but memory_limit is ",
                                 readable_size(limit), ": ", remedy, ", or raise the limit"));
}

Stage::Stage(const Job& job, std::string_view name, double total_work)
    : job_(job),
      name_(name),
      total_(total_work),
      reported_(job.state_->on_caller() && job.state_->stage == nullptr) {
  if (reported_) job.state_->stage = this;
}

Stage::~Stage() {
  if (reported_) job_.state_->stage = nullptr;
}

Progress Stage::progress() const {
  return {name_, total_ > 0 ? std::clamp(done_ / total_, 0.0, 1.0) : 0.0};
}

}  // namespace dmx
