#include "summaries.hpp"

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

void add_summary(Record& record, const SolveSummary& summary) {
  record.set("residual", Array::scalar(summary.residual));
  record.set("singular", Array::scalar(static_cast<Index>(summary.singular)));
}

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

void add_summary(Record& record, const KernelRidgeCvSummary& summary) {
  add_summary(record, summary.solve);
  add_summary(record, summary.search);
  record.set("loo_residuals", Array::of(summary.loo_residuals));
}

void add_summary(Record& record, const FisherSummary& summary) {
  record.set("alpha", Array::scalar(summary.alpha));
  record.set("priors", Array::of(summary.priors));
  record.set("separations", Array::of(summary.separations));
  record.set("loo_hit_rate", Array::scalar(summary.loo_hit_rates.total));
  record.set("loo_class_hit_rates", Array::of(summary.loo_hit_rates.by_class));
}

void add_summary(Record& record, const KernelFisherCvSummary& summary) {
  add_summary(record, summary.fisher);
  add_summary(record, summary.search);
}

void add_summary(Record& record, const SvmSummary& summary) {
  record.set("termination", Array::scalar(static_cast<Index>(summary.termination)));
  record.set("gap", Array::scalar(summary.gap));
  record.set("kernel_scale", Array::scalar(summary.kernel_scale));
  record.set("iterations", Array::of(summary.iterations));
  record.set("objectives", Array::of(summary.objectives));
  record.set("margins", Array::of(summary.margins));
}

void add_summary(Record& record, const PartitionSummary& summary) {
  record.set("labels", Array::of(summary.labels));
  record.set("inertia", Array::scalar(summary.inertia));
  record.set("iterations", Array::scalar(summary.iterations));
  record.set("termination", Array::scalar(static_cast<Index>(summary.termination)));
  record.set("occupied", Array::scalar(summary.occupied));
}

void add_summary(Record& record, const HierarchySummary& summary) {
  record.set("n_clusters", Array::scalar(summary.n_clusters));
  record.set("coefficient", Array::scalar(summary.coefficient));
  record.set("distinct", Array::scalar(summary.distinct));
}

void add_summary(Record& record, const ManifoldSummary& summary) {
  record.set("labels", Array::of(summary.labels));
  record.set("max_dim", Array::scalar(summary.max_dim));
  record.set("termination", Array::scalar(static_cast<Index>(summary.termination)));
}

void add_summary(Record& record, const LinearSummary& summary) {
  record.set("dual", Array::scalar(static_cast<Index>(summary.form == RidgeForm::dual)));
  record.set("by_qr", Array::scalar(static_cast<Index>(summary.by_qr)));
  record.set("refined", Array::scalar(static_cast<Index>(summary.refined)));
  record.set("rank", Array::scalar(summary.rank));
  record.set("triangle", Array::of(summary.triangle));
}

void add_summary(Record& record, const RidgeCvSummary& summary) {
  add_summary(record, summary.linear);
  record.set("alphas", Array::of(summary.alphas));
  record.set("mean_errors", Array::of(summary.mean_errors));
  if (summary.errors.size() > 0) record.set("errors", Array::of(summary.errors));
}

void add_summary(Record& record, const LinearFisherSummary& summary) {
  record.set("priors", Array::of(summary.priors));
  record.set("explained", Array::of(summary.explained));
  record.set("shrinkages", Array::of(summary.shrinkages));
}

Matrix<double> table_of(const std::vector<stats::Description>& columns) {
  Matrix<double> table(std::ssize(columns), 9);
  double* to = table.data();
  for (const stats::Description& column : columns) {
    for (const double value :
         {static_cast<double>(column.count), static_cast<double>(column.missing), column.mean,
          column.deviation, column.min, column.lower_quartile, column.median, column.upper_quartile,
          column.max}) {
      *to++ = value;
    }
  }
  return table;
}

}  // namespace dmx::python
