// One fitted Gaussian process of a blend, as a record.
#pragma once

#include <string>

#include "auto_kernel/feature_map.hpp"
#include "auto_kernel/partition.hpp"
#include "auto_kernel/posterior.hpp"

namespace dmx::auto_kernel {

class Expert {
 public:
  /// Throws `std::invalid_argument` unless the record is whole, for so many encoded columns.
  Expert(Record record, Index encoded_columns, Index scores);

  /// A row for each encoded row, and a column for each score.
  Matrix<double> scores(const EncodedTable& encoded, const Job& job) const;

 private:
  Index leaf_of(ConstView<double> points, Index i) const;

  Record record_;
  FeatureMap map_;
  ArdKernel kernel_;
  // Copies, so that a change to the record cannot undo their check.
  std::vector<Index> splits_;
  std::vector<Index> starts_;
};

/// Its scores are `centres` plus `unit` times the posterior mean.
Record expert_record(const FeatureMap& map, const ArdKernel& kernel, const Partition& partition,
                     Basis basis, const Posterior& posterior, const std::vector<double>& centres,
                     double unit);

/// What comes before the names of an expert's arrays in the record of its blend.
std::string expert_prefix(Index expert);

}  // namespace dmx::auto_kernel
