#include "base/parallel.hpp"

#include <condition_variable>
#include <exception>
#include <limits>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace dmx {
namespace {

// On a machine that has been idle, Linux often queues a new thread behind its parent while other
// cores sleep, and a short loop is over before it runs. This moves it off, and sets it free again.
void send_elsewhere([[maybe_unused]] std::thread& thread) {
#ifdef __linux__
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) != 0) return;
  cpu_set_t others = usable;
  CPU_CLR(sched_getcpu(), &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof usable, &usable);
#endif
}

class Team {
 public:
  Team(const Job& job, Index tasks, const std::function<void(Index, int)>& body)
      : job_(job), tasks_(tasks), body_(body) {}

  void run(int members) {
    std::vector<std::thread> helpers;
    helpers.reserve(members);
    try {
      for (int member = 1; member < members; ++member) {
        send_elsewhere(helpers.emplace_back([this, member] { help(member); }));
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // The system has no more threads to give, and those that started do all tasks.
    }
    work(0);
    wait_for(std::ssize(helpers));
    for (std::thread& helper : helpers) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void help(int member) {
    work(member);
    const std::scoped_lock lock(mutex_);
    ++finished_;
    changed_.notify_one();
  }

  void work(int member) {
    for (Index task = next_++; task < tasks_; task = next_++) {
      guard(task, [&] {
        job_.checkpoint();
        body_(task, member);
      });
    }
  }

  // Only the calling thread runs the progress hook, so it keeps doing so while it waits.
  void wait_for(Index helpers) {
    const auto done = [&] { return finished_ == helpers; };
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, Job::report_interval / 2, done)) {
      lock.unlock();
      guard(-1, [&] { job_.checkpoint(); });
      lock.lock();
    }
  }

  // `Cancelled` ranks last: it may only be the echo of the hook's own exception.
  template <class Action>
  void guard(Index task, Action action) {
    try {
      action();
    } catch (const Cancelled&) {
      fail(tasks_);
    } catch (...) {
      fail(task);
    }
  }

  void fail(Index rank) {
    next_ = tasks_;
    const std::scoped_lock lock(mutex_);
    if (rank >= failure_rank_) return;
    failure_rank_ = rank;
    failure_ = std::current_exception();
  }

  const Job& job_;
  Index tasks_;
  const std::function<void(Index, int)>& body_;
  std::atomic<Index> next_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  Index finished_ = 0;
  Index failure_rank_ = std::numeric_limits<Index>::max();
  std::exception_ptr failure_;
};

}  // namespace

int team_size(const Job& job, Index tasks, Work work) {
  // Starting and joining a thread takes about as long as this many operations.
  constexpr double worth_a_thread = 3e6;
  const double useful = std::min(static_cast<double>(tasks), work.operations / worth_a_thread);
  return useful < 2 ? 1 : static_cast<int>(std::min<double>(useful, job.threads()));
}

void run_team(const Job& job, int members, Index tasks,
              const std::function<void(Index, int)>& body) {
  if (members > 1) {
    Team(job, tasks, body).run(members);
    return;
  }
  for (Index task = 0; task < tasks; ++task) {
    job.checkpoint();
    body(task, 0);
  }
}

}  // namespace dmx
