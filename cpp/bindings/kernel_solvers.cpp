#include "kernel_solvers.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace dmx::python {

namespace {

template <class T>
Array column_of(const std::vector<SearchTrial>& trials, T SearchTrial::* field) {
  std::vector<T> values(trials.size());
  std::ranges::transform(trials, values.begin(), field);
  return Array::of(std::move(values));
}

}  // namespace

template <>
void read_options(Fields& in, SearchGrid& to) {
  in("kernels", to.kernels);
  in("gammas", to.gammas);
  in("alphas", to.alphas);
  in("max_rows", to.max_rows);
  in("seed", to.seed);
}

template <>
void add_summary(Record& record, const SolveSummary& summary) {
  record.set("residual", Array::scalar(summary.residual));
  record.set("singular", Array::scalar(static_cast<Index>(summary.singular)));
}

template <>
void add_summary(Record& record, const SearchSummary& summary) {
  for (std::size_t family = 0; family < summary.kernels.size(); ++family) {
    record.set("search_kernel_" + std::to_string(family),
               Array::of(summary.kernels[family].encode()));
  }
  record.set("search_family", column_of(summary.trials, &SearchTrial::family));
  record.set("search_gamma", column_of(summary.trials, &SearchTrial::gamma));
  record.set("search_alpha", column_of(summary.trials, &SearchTrial::alpha));
  record.set("search_error", column_of(summary.trials, &SearchTrial::error));
  record.set("search_hit_rate", column_of(summary.trials, &SearchTrial::hit_rate));
  record.set("search_best", Array::scalar(summary.best));
  record.set("search_rows", Array::scalar(summary.rows));
  record.set("termination", Array::scalar(static_cast<Index>(summary.termination)));
}

}  // namespace dmx::python
