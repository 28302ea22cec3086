#include "svm/data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checks.hpp"
#include "base/columns.hpp"
#include "kernels/kernel_rows.hpp"

namespace dmx::svm {
namespace {

constexpr Index max_small_rows = 256;  // See `Data::is_small`.

double scale_gamma(const Table& X, const WeightedSubset& subset, const Job& job) {
  const double standard_deviation = pooled_deviation(X, subset, job);
  if (standard_deviation == 0) return 1;
  const double gamma =
      1 / (static_cast<double>(X.cols()) * standard_deviation * standard_deviation);
  require_usable_gamma(gamma);
  return gamma;
}

// Any central point will do, and on a wide table the medians of many rows take longer than the fit.
WeightedSubset rows_for_centre(const Table& X, const WeightedSubset& subset) {
  constexpr Index cheap_entries = 1 << 14;
  const Index count = std::max({subset.size() / 16, cheap_entries / X.cols(), Index{3}});
  if (count >= subset.size()) return subset;
  std::vector<Index> spaced(count);
  for (Index i = 0; i < count; ++i) spaced[i] = i * subset.size() / count;
  return subset.part(spaced);
}

bool is_moderate(double value) {
  return value >= 1e-10 && value <= 1e15;
}

bool has_moderate_terms(const Kernel& kernel) {
  return std::ranges::all_of(kernel.terms(), [](const Kernel::Term& term) {
    return term.gamma.value_or(0) <= 1e15 && std::abs(term.constant) <= 1e15;
  });
}

}  // namespace

Data Data::of(const Table& X, const WeightedSubset& subset, const DataOptions& options,
              const Job& job) {
  // Standardised columns have one mean, so there the two defaults agree. "scale" suits no
  // chi-squared kernel, whose measure grows with the values and not with their squares.
  const bool by_scale = options.default_gamma == DefaultGamma::scale &&
                        options.kernel.lacks_gamma() && !options.space.standardize &&
                        !options.kernel.needs_non_negative();
  const Kernel kernel =
      by_scale ? options.kernel.with_gamma(scale_gamma(X, subset, job)) : options.kernel;
  const bool needs_moments = options.space.standardize || kernel.lacks_gamma();
  Data data{X, X,
            choose_space(X, needs_moments ? subset : rows_for_centre(X, subset), kernel,
                         options.space, job),
            std::vector<double>(X.rows()), std::vector<double>(X.rows())};
  const KernelSpace& space = data.space;

  const Index cost = space.is_precomputed() ? 1 : row_cost(X);
  const Blocks blocks{subset.size(), std::clamp<Index>((1 << 15) / cost, 1, 512)};
  std::vector<double> nonzeros(blocks.count());
  parallel_for(job, blocks.count(), Work(blocks.total, cost + 16, 32), [&](Index block) {
    const RowList part = RowList(subset.rows).subspan(blocks[block].first, blocks[block].count);
    const KernelRows<double> rows(space, X, part);
    for (Index i = 0; i < rows.size(); ++i) data.diagonal[part[i]] = rows.self_kernel(i);
    if (space.is_precomputed()) return;
    for (Index i = 0; i < rows.size(); ++i) data.squared_norms[part[i]] = rows.squared_norms()[i];
    nonzeros[block] = static_cast<double>(rows.products_per_column());
  });
  for (const double value : data.diagonal) {
    require(std::isfinite(value), kernel_overflows);
    data.kernel_scale = std::max(data.kernel_scale, std::abs(value));
  }
  data.nonzeros = std::reduce(nonzeros.begin(), nonzeros.end()) / static_cast<double>(blocks.total);
  data.fits_float = is_moderate(data.kernel_scale) &&
                    (space.is_precomputed() || is_moderate(std::ranges::max(data.squared_norms))) &&
                    has_moderate_terms(space.kernel);
  data.is_small = subset.size() <= max_small_rows;
  return data;
}

}  // namespace dmx::svm
