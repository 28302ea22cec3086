// Tables large enough for every method to start its threads, which the thread sanitizer watches.
#include <doctest.h>

#include <future>

#include "matrices.hpp"
#include "trials.hpp"

namespace dmx::test {
namespace {

bool same_bits(std::span<const double> a, std::span<const double> b) {
  return std::ranges::equal(std::as_bytes(a), std::as_bytes(b));
}

TEST_CASE("threads change no bit of any fit or shared prediction") {
  const std::vector<Record> alone = sample_records(60'000, 12, {.threads = 1});
  const std::vector<Record> together = sample_records(60'000, 12, {.threads = 3});
  for (std::size_t i = 0; i < alone.size(); ++i) {
    CHECK(file_of(alone[i]) == file_of(together[i]));
    const auto answers = [&](int threads) { return use(alone[i], 1500, {.threads = threads}); };
    auto other = std::async(std::launch::async, answers, 1);
    CHECK(same_bits(answers(3), other.get()));
  }
}

TEST_CASE("threads change no bit of a statistic") {
  const Matrix<double> X = random_matrix(400'000, 4);
  const auto statistics = [&](const Context& context) {
    std::vector<double> all = stats::median(X, {}, context);
    for (const Matrix<double>& values :
         {stats::correlation(X, {}, context), stats::zscore(X, {}, context),
          stats::sample_means(X, {.sample_size = 1000}, context),
          novelty::rolling_mean(X, {.count = 50}, {}, context),
          novelty::rolling_zscore(X.view().middle_cols(0, 1), {.count = 50}, {}, context)}) {
      all.insert(all.end(), values.data(), values.data() + values.size());
    }
    const ChoiceOfK choice =
        choose_k(X.view().middle_rows(0, 2000), {.candidates = {2, 3}}, context);
    all.insert(all.end(), choice.silhouette.begin(), choice.silhouette.end());
    return all;
  };
  CHECK(same_bits(statistics({.threads = 1}), statistics({.threads = 3})));
}

}  // namespace
}  // namespace dmx::test
