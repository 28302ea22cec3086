// A fit goes to Python as one record: its model's arrays, and its summary's beside them.
#pragma once

#include "dmx/cluster.hpp"
#include "dmx/discriminant.hpp"
#include "dmx/kernel_ridge.hpp"
#include "dmx/linear_model.hpp"
#include "dmx/models.hpp"
#include "dmx/stats.hpp"
#include "dmx/svm.hpp"

namespace dmx::python {

void add_summary(Record& record, const SolveSummary& summary);
void add_summary(Record& record, const SearchSummary& summary);
void add_summary(Record& record, const KernelRidgeCvSummary& summary);
void add_summary(Record& record, const FisherSummary& summary);
void add_summary(Record& record, const KernelFisherCvSummary& summary);
void add_summary(Record& record, const SvmSummary& summary);
void add_summary(Record& record, const PartitionSummary& summary);
void add_summary(Record& record, const HierarchySummary& summary);
void add_summary(Record& record, const ManifoldSummary& summary);
void add_summary(Record& record, const LinearSummary& summary);
void add_summary(Record& record, const RidgeCvSummary& summary);
void add_summary(Record& record, const LinearFisherSummary& summary);

/// A row for each column.
Matrix<double> table_of(const std::vector<stats::Description>& columns);

template <class Model, class Summary>
Record record_of(const Fit<Model, Summary>& fit) {
  Record record = fit.model.record();
  add_summary(record, fit.summary);
  return record;
}

}  // namespace dmx::python
