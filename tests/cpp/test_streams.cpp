#include <algorithm>
#include <cmath>
#include <vector>

#include "base/random.hpp"
#include "dmx/novelty.hpp"
#include "dmx/stats.hpp"
#include "harness.hpp"
#include "matrices.hpp"
#include "novelty/sorted_values.hpp"

namespace dmx::test {
namespace {

TEST(sorted_values_match_a_sorted_vector_as_they_grow_and_shrink) {
  Random random(1);
  novelty::SortedValues tree;
  std::vector<double> plain;
  for (Index step = 0; step < 60000; ++step) {
    const bool growing = step % 30000 < 12000;
    if (plain.empty() || random.below(10) < (growing ? 9 : 1)) {
      const Index drawn = random.below(300);
      const Index drift = step / 50;
      const double value = drawn == 0 ? INFINITY : static_cast<double>(drawn + drift);
      tree.insert(value);
      plain.insert(std::ranges::lower_bound(plain, value), value);
    } else {
      const auto leaving = plain.begin() + random.below(std::ssize(plain));
      tree.erase(*leaving);
      plain.erase(leaving);
    }
    CHECK(tree.size() == std::ssize(plain));
    if (plain.empty()) continue;
    const Index rank = random.below(tree.size());
    CHECK(novelty::SortedValues::Cursor(tree)[rank] == plain[rank]);
  }
}

TEST(a_monitor_carries_on_from_its_record) {
  const Matrix<double> x = random_matrix(500, 1);
  const Matrix<double> whole = novelty::rolling_zscore(x, {.count = 12});
  novelty::Monitor first({.window = {.count = 12}});
  first.update(x.view().middle_rows(0, 101));
  novelty::Monitor second(first.record());
  for (Index i = 101; i < x.rows(); ++i) CHECK(second.step(x(i, 0)).z == whole(i, 0));
  CHECK(first.rows_seen() == 101 && second.rows_seen() == 500);
}

TEST(moments_merge_to_the_statistics_of_all_rows) {
  const Matrix<double> x = random_matrix(300, 5);
  stats::Moments first;
  stats::Moments second;
  first.update(x.view().middle_rows(0, 77));
  second.update(x.view().middle_rows(77, 223));
  first.merge(stats::Moments(second.record()));
  CHECK_BELOW(distance(first.covariance(), stats::covariance(x)), 1e-14);
  CHECK_BELOW(std::abs(first.mean()[4] - stats::mean(x)[4]), 1e-15);
}

}  // namespace
}  // namespace dmx::test
