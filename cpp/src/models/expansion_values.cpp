#include "models/expansion_values.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "kernels/kernel_rows.hpp"
#include "kernels/one_row.hpp"
#include "linalg/vector.hpp"
#include "models/expansion_record.hpp"
#include "models/input.hpp"
#include "models/one_vs_one.hpp"
#include "models/scores.hpp"

namespace dmx {
namespace {

Matrix<double> linear_values(const KernelSpace& space, const Selection& rows,
                             ConstView<double> weights, const Job& job) {
  Matrix<double> values(rows.size(), weights.cols, 0.0);
  const Index cost = row_cost(rows.table);
  // The stored entries in a block of rows, so that it stays in cache.
  constexpr Index block_entries = 1 << 16;
  const Blocks blocks{rows.size(), std::clamp<Index>(block_entries / cost, 1, 1024)};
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

ExpansionValues::ExpansionValues(const KernelExpansion& model, const Table& X, Index width,
                                 const Job& job)
    : model_(model), X_(X), job_(job), space_(stored_space(model.record(), model.kernel())) {
  require_features(X, space_.features, space_.is_precomputed());
  check_prediction(X, width + 1, job);
}

Matrix<double> ExpansionValues::operator()(Range rows) const {
  Matrix<double> values = sums({X_, sequence(rows.count, rows.first)});
  add_offsets(values, model_.offsets(), rows.first);
  return values;
}

Matrix<double> ExpansionValues::sums(const Selection& rows) const {
  const Record& record = model_.record();
  if (record.has("weights")) {
    return linear_values(space_, rows, record.matrix<double>("weights"), job_);
  }
  const ConstView<double> coefficients = model_.coefficients();
  Matrix<double> values(rows.size(), model_.outputs(), 0.0);
  const auto starts = values.cols() > 1 && record.has("class_starts")
                          ? record.vector<Index>("class_starts")
                          : std::span<const Index>();
  const auto add_terms = [&](Range part, Range terms, ConstView<double> tile) {
    const MatrixView<double> out = values.view().middle_rows(part.first, part.count);
    if (!starts.empty()) return add_one_vs_one_terms(tile, terms, coefficients, starts, out);
    multiply<double>(tile, coefficients.middle_rows(terms.first, terms.count), out, Update::add);
  };

  const Table basis = stored_basis(record);
  // Up to this many rows, reading the basis in place is quicker than preparing its tiles.
  constexpr Index max_direct_rows = 2;
  if (rows.size() <= max_direct_rows && reads_directly(space_)) {
    for (Index i = 0; i < rows.size(); ++i) {
      const Matrix<double> row =
          kernel_row(space_, X_, rows.rows[i], record.matrix<double>("basis"), job_);
      add_terms({i, 1}, {0, basis.rows()}, row);
    }
  } else if (space_.is_precomputed()) {
    for_each_tile(space_, rows, {basis, model_.support()}, job_, add_terms);
  } else {
    for_each_tile(space_, rows, {basis, sequence(basis.rows())}, job_, add_terms);
  }
  return values;
}

}  // namespace dmx
