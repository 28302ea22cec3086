// One running call: its threads, its limits and its progress.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string_view>

#include "dmx/context.hpp"
#include "dmx/types.hpp"

namespace dmx {

class Stage;

/// A public function makes one `Job` from its `Context` and passes it down.
class Job {
 public:
  static constexpr std::chrono::milliseconds report_interval{50};

  explicit Job(const Context& context);  ///< The context must outlive it.

  int threads() const;

  /// The same job, for one of `ways` tasks that run side by side and share its threads.
  Job split(int ways) const;

  /// Throws if the call was cancelled, and reports progress when that is due. Any thread may call
  /// it, and long work must do so every few milliseconds.
  void checkpoint() const;

  bool out_of_time() const;

  /// For a public function that this job calls: its settings, with the time that is left. Short
  /// calls never reach a report of their own, so this job makes the reports for all.
  Context nested() const;

  /// Throws `MemoryLimitError` unless `bytes` are within the limit. `work` names what needs them,
  /// and `remedy` how to need less.
  void require_memory(double bytes, std::string_view work, std::string_view remedy) const;
  bool has_memory(double bytes) const;
  double memory_limit() const;

 private:
  friend class Stage;
  struct State;

  std::shared_ptr<State> state_;
  int ways_ = 1;
};

/// A named part of a job, as long as this object lives. Only the outermost stage is reported.
class Stage {
 public:
  Stage(const Job& job, std::string_view name, double total_work);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  /// Any thread may call these.
  void advance(double work) { done_ += work; }
  void reach(double work) { done_ = work; }

  Progress progress() const;

 private:
  const Job& job_;
  std::string_view name_;
  double total_;
  std::atomic<double> done_ = 0;
  bool reported_ = false;
};

}  // namespace dmx
