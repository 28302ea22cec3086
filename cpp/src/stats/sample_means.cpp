// The sampling distribution of the mean, by resampling with replacement as in the bootstrap.
#include <array>

#include "base/checks.hpp"
#include "base/random.hpp"
#include "dmx/stats.hpp"
#include "exact/column_summary.hpp"
#include "stats/each_column.hpp"
#include "stats/input.hpp"

namespace dmx::stats {
namespace {

double mean_of_draws(std::span<const double> values, Index count, Random& random, const Job& job) {
  std::array<double, 256> drawn;
  ColumnSummary summary;
  const Blocks blocks{count, std::ssize(drawn)};
  for (Index block = 0; block < blocks.count(); ++block) {
    if (block % 256 == 255) job.checkpoint();
    const std::span<double> part(drawn.data(), blocks[block].count);
    for (double& value : part) value = values[random.below(std::ssize(values))];
    summary.merge(ColumnSummary::of_location(part));
  }
  return summary.mean();
}

}  // namespace

Matrix<double> sample_means(const Table& x, const SamplingOptions& options,
                            const Context& context) {
  const Index size = options.sample_size;
  require(size > 0, "sample_size is ", size, ", but must be at least 1");
  require(options.samples > 0, "n_samples is ", options.samples, ", but must be at least 1");
  const Job job(context);
  check_input(x, {.nan_policy = options.nan_policy}, job);
  const double results = static_cast<double>(options.samples) * static_cast<double>(x.cols());
  job.require_memory(8 * results, "holding the means", "draw fewer samples");

  Matrix<double> means(options.samples, x.cols(), not_a_number);
  const Blocks blocks{options.samples, ceil_div(1 << 14, size)};
  Stage stage(job, "drawing samples", results);
  for_each_column(x, options.nan_policy, job, [&](Index j, auto values, const Job& own) {
    parallel_for(own, blocks, Work(options.samples, size, 128), [&](Range part) {
      Random random(Random(Random(options.seed).bits() + part.first).bits());
      for (Index i = part.first; i < part.end(); ++i) {
        means(i, j) = mean_of_draws(values, size, random, own);
      }
      stage.advance(static_cast<double>(part.count));
    });
  });
  return means;
}

}  // namespace dmx::stats
