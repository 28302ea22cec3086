#include <atomic>
#include <chrono>
#include <thread>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "base/weighted_subset.hpp"
#include "harness.hpp"

namespace dmx::test {
namespace {

const double heavy = 1e12;

void nap(Index /*task*/) {
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

TEST(parallel_for_runs_each_task_once) {
  const Context context{.threads = 3};
  std::vector<int> runs(1000);
  parallel_for(Job(context), 1000, Work(heavy), [&](Index task) { ++runs[task]; });
  CHECK(std::ranges::count(runs, 1) == 1000);
}

TEST(small_work_stays_on_the_calling_thread) {
  const Context context{.threads = 8};
  CHECK(team_size(Job(context), 100, Work(1000)) == 1);
  CHECK(team_size(Job(context), 100, Work(heavy)) == 8);
  CHECK(team_size(Job(context).split(4), 100, Work(heavy)) == 2);
}

TEST(the_earliest_failure_is_rethrown) {
  const Context context{.threads = 4};
  const auto body = [](Index task) {
    if (task == 5) nap(task);
    require(task < 5, "task ", task, ".");
  };
  CHECK_THROWS(std::invalid_argument, "task 5.", parallel_for(Job(context), 99, Work(heavy), body));
}

TEST(the_hook_cancels_from_the_calling_thread) {
  const auto caller = std::this_thread::get_id();
  std::atomic<bool> elsewhere = false;
  std::string stage_name;
  const Context context{.threads = 2, .progress = [&](const Progress& progress) {
                          if (std::this_thread::get_id() != caller) elsewhere = true;
                          stage_name = progress.stage;
                          return false;
                        }};
  const Job job(context);
  const Stage outer(job, "outer", 1);
  const Stage inner(job, "inner", 1);
  CHECK_THROWS(Cancelled, "cancelled", parallel_for(job, 100000, Work(heavy), nap));
  CHECK(!elsewhere);
  CHECK(stage_name == "outer");
}

TEST(an_exception_of_the_hook_reaches_the_caller) {
  const Context context{
      .threads = 3, .progress = [](const Progress&) -> bool { throw std::logic_error("mine"); }};
  CHECK_THROWS(std::logic_error, "mine", parallel_for(Job(context), 100000, Work(heavy), nap));
}

TEST(a_nested_call_gets_only_the_time_that_is_left) {
  const Context context{.time_limit = 0.01};
  const Job job(context);
  while (!job.out_of_time()) std::this_thread::yield();
  CHECK(job.nested().time_limit <= 1e-9);
}

TEST(the_memory_limit_names_the_size) {
  const Context context{.memory_limit = 1000};
  CHECK_THROWS(std::bad_alloc, "this needs 2.5 GB, but memory_limit is 1 kB",
               Job(context).require_memory(2.5e9, "this", "do less"));
}

TEST(random_numbers_are_the_published_sequence) {
  Random random(1234567);
  CHECK(random.bits() == 6457827717110365317U);
  CHECK(random.bits() == 3203168211198807973U);
}

TEST(a_stratified_draw_keeps_shares_and_rare_groups) {
  const auto drawn = stratified_draw({sequence(900), sequence(97, 900), sequence(3, 997)}, 100, 0);
  CHECK(drawn.size() == 100 && std::ranges::is_sorted(drawn));
  CHECK(std::ranges::count_if(drawn, [](Index i) { return i >= 997; }) == 2);
  const auto common = std::ranges::count_if(drawn, [](Index i) { return i < 900; });
  CHECK(common >= 88 && common <= 90);
}

}  // namespace
}  // namespace dmx::test
