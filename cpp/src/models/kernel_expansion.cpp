#include <algorithm>
#include <utility>

#include "base/checks.hpp"
#include "dmx/models.hpp"
#include "kernels/kernel_rows.hpp"
#include "linalg/vector.hpp"
#include "models/expansion_record.hpp"
#include "models/scores.hpp"

namespace dmx {
namespace {

constexpr int format_version = 1;

Record checked_header(Record record, std::string_view kind) {
  require(record.kind == kind, "the record holds a ", record.kind, ", not a ", kind);
  require(record.version >= 1 && record.version <= format_version, "the record has format version ",
          record.version, ", but this release reads up to ", format_version, ": upgrade dmx");
  return record;
}

Matrix<double> linear_values(const KernelSpace& space, const Selection& rows,
                             ConstView<double> weights, const Job& job) {
  Matrix<double> values(rows.size(), weights.cols, 0.0);
  const Index cost = row_cost(rows.table);
  const Blocks blocks{rows.size(), std::clamp<Index>((1 << 16) / cost, 1, 1024)};
  parallel_for(job, blocks, Work(rows.size(), cost, weights.cols + 8), [&](Range part) {
    const KernelRows<double> prepared(space, rows.table, rows.part(part).rows);
    const MatrixView<double> out = values.view().middle_rows(part.first, part.count);
    if (!space.sparse) return multiply<double>(prepared.dense(), weights, out);
    for (Index i = 0; i < part.count; ++i) {
      for_each_entry(prepared.sparse(), i, [&](Index j, double value) {
        add_scaled(out.row(i), value, weights.row(j), out.cols);
      });
    }
  });
  return values;
}

}  // namespace

KernelExpansion::KernelExpansion(Record record, std::string_view kind)
    : record_(checked_header(std::move(record), kind)),
      kernel_(Kernel::decode(record_.matrix<double>("kernel"))) {
  check_expansion(record_, kernel_);
}

Index KernelExpansion::features() const {
  return record_.scalar<Index>("n_features");
}

Matrix<double> KernelExpansion::evaluate(const Table& X, const Context& context) const {
  const Job job(context);
  const KernelSpace space = stored_space(record_, kernel_);
  require(X.cols() == space.features, "X has ", X.cols(), " features, but the model is expecting ",
          space.features, space.is_precomputed() ? ", one for each training row" : "");
  check_table("X", X, job);
  job.require_memory(8 * static_cast<double>(X.rows()) * static_cast<double>(outputs() + 1),
                     message("predicting ", X.rows(), " rows"), "take a block of rows at a time");

  const std::vector<Index> rows = sequence(X.rows());
  const std::vector<Index> terms = sequence(std::ssize(support()));
  const Selection basis{stored_basis(record_), space.is_precomputed() ? support() : terms};
  Matrix<double> values =
      record_.has("weights")
          ? linear_values(space, {X, rows}, record_.matrix<double>("weights"), job)
          : kernel_product(space, {X, rows}, basis, coefficients(), job);
  add_offsets(values, offsets());
  return values;
}

}  // namespace dmx
