#include <doctest.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "base/weighted_subset.hpp"

namespace dmx::test {
namespace {

const double heavy = 1e12;

void nap(Index /*task*/) {
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

TEST_CASE("parallel_for runs each task once") {
  const Context context{.threads = 3};
  std::vector<int> runs(1000);
  parallel_for(Job(context), 1000, Work(heavy), [&](Index task) { ++runs[task]; });
  CHECK(std::ranges::count(runs, 1) == 1000);
}

TEST_CASE("small work stays on the calling thread") {
  const Context context{.threads = 8};
  CHECK(team_size(Job(context), 100, Work(1000)) == 1);
  CHECK(team_size(Job(context), 100, Work(heavy)) == 8);
  CHECK(team_size(Job(context).split(4), 100, Work(heavy)) == 2);
}

TEST_CASE("the earliest failure is rethrown") {
  const Context context{.threads = 4};
  const auto body = [](Index task) {
    if (task == 5) nap(task);
    require(task < 5, "task ", task, ".");
  };
  CHECK_THROWS_WITH_AS(parallel_for(Job(context), 99, Work(heavy), body),
                       doctest::Contains("task 5."), std::invalid_argument);
}

TEST_CASE("the hook cancels from the calling thread") {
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
  CHECK_THROWS_WITH_AS(parallel_for(job, 100000, Work(heavy), nap), doctest::Contains("cancelled"),
                       Cancelled);
  CHECK(!elsewhere);
  CHECK(stage_name == "outer");
}

TEST_CASE("an exception of the hook reaches the caller") {
  const Context context{
      .threads = 3, .progress = [](const Progress&) -> bool { throw std::logic_error("mine"); }};
  CHECK_THROWS_WITH_AS(parallel_for(Job(context), 100000, Work(heavy), nap),
                       doctest::Contains("mine"), std::logic_error);
}

TEST_CASE("a nested call gets only the time that is left") {
  const Context context{.time_limit = 0.01};
  const Job job(context);
  while (!job.out_of_time()) std::this_thread::yield();
  CHECK(job.nested().time_limit <= 1e-9);
}

TEST_CASE("the memory limit names the size") {
  const Context context{.memory_limit = 1000};
  CHECK_THROWS_WITH_AS(Job(context).require_memory(2.5e9, "this", "do less"),
                       doctest::Contains("this needs 2.5 GB, but memory_limit is 1 kB"),
                       std::bad_alloc);
}

TEST_CASE("random numbers are the published sequence") {
  Random random(1234567);
  CHECK(random.bits() == 6457827717110365317U);
  CHECK(random.bits() == 3203168211198807973U);
}

TEST_CASE("a stratified draw keeps shares and rare groups") {
  const auto drawn = stratified_draw({sequence(900), sequence(97, 900), sequence(3, 997)}, 100, 0);
  CHECK(drawn.size() == 100);
  CHECK(std::ranges::is_sorted(drawn));
  CHECK(std::ranges::count_if(drawn, [](Index i) { return i >= 997; }) == 2);
  const auto common = std::ranges::count_if(drawn, [](Index i) { return i < 900; });
  CHECK(common >= 88);
  CHECK(common <= 90);
}

}  // namespace
}  // namespace dmx::test
