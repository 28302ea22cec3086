#include <doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/random.hpp"
#include "dmx/novelty.hpp"
#include "matrices.hpp"
#include "novelty/sorted_values.hpp"

namespace dmx::test {
namespace {

TEST_CASE("sorted values match a sorted vector as they grow and shrink") {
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
    REQUIRE(tree.size() == std::ssize(plain));
    if (plain.empty()) continue;
    const Index rank = random.below(tree.size());
    REQUIRE(novelty::SortedValues::Cursor(tree)[rank] == plain[rank]);
  }
}

TEST_CASE("a monitor carries on from its record") {
  const Matrix<double> x = random_matrix(500, 1);
  const Matrix<double> whole = novelty::rolling_zscore(x, {.count = 12});
  novelty::Monitor first({.window = {.count = 12}});
  first.update(x.view().middle_rows(0, 101));
  novelty::Monitor second(first.record());
  for (Index i = 101; i < x.rows(); ++i) REQUIRE(second.step(x(i, 0)).z == whole(i, 0));
  CHECK(first.rows_seen() == 101);
  CHECK(second.rows_seen() == 500);
}

TEST_CASE("a seasonal monitor carries on at the largest counts that a record may hold") {
  constexpr Index most = Index{1} << 62;
  const Matrix<double> x = random_matrix(48, 1);
  novelty::Monitor first({.window = {.count = most, .min_periods = 2, .period = 8}});
  first.update(x);
  Record record = first.record();
  record.set("rows_seen", Array::scalar(most));
  novelty::Monitor second(record);
  CHECK(second.update(x).z(47, 0) == first.update(x).z(47, 0));
  CHECK(second.rows_seen() == most + 48);
}

}  // namespace
}  // namespace dmx::test
