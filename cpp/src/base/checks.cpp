#include "base/checks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/parallel.hpp"
#include "dmx/checks.hpp"

namespace dmx {
namespace {

void check_entry(std::string_view name, double value, Index row, Index col) {
  require(std::isfinite(value), name, " contains ", std::isnan(value) ? "NaN" : "infinity",
          " at row ", row, ", column ", col, ": every value must be finite");
}

// Without an early exit, so that it vectorises.
template <class T>
bool are_finite(const T* values, Index count, Index stride) {
  int bad = 0;
  for (Index i = 0; i < count; ++i) {
    bad |= static_cast<int>(!(std::abs(values[i * stride]) <= std::numeric_limits<T>::max()));
  }
  return bad == 0;
}

template <class T>
bool are_finite(ConstView<T> values) {
  if (std::abs(values.row_stride) < std::abs(values.col_stride)) values = values.transposed();
  if (values.col_stride == 1 && values.row_stride == values.cols) {
    return are_finite(values.data, values.rows * values.cols, 1);
  }
  for (Index i = 0; i < values.rows; ++i) {
    if (!are_finite(values.row(i), values.cols, values.col_stride)) return false;
  }
  return true;
}

template <class T>
void check_entries(std::string_view name, ConstView<T> table, const Job& job) {
  const Blocks blocks{table.rows, ceil_div(1 << 18, table.cols)};
  parallel_for(job, blocks, Work(table.rows, table.cols, 8), [&](Range rows) {
    if (are_finite(table.middle_rows(rows.first, rows.count))) return;
    for (Index i = rows.first; i < rows.end(); ++i) {
      for (Index j = 0; j < table.cols; ++j) check_entry(name, table(i, j), i, j);
    }
  });
}

template <class T>
void check_sparse(std::string_view name, const CsrView<T>& table) {
  const auto& offsets = table.offsets;
  require(std::ssize(offsets) == table.rows + 1 && offsets.front() == 0 &&
              std::ranges::is_sorted(offsets) && offsets.back() <= std::ssize(table.values) &&
              offsets.back() <= std::ssize(table.columns),
          "the row offsets of sparse ", name, " must rise from 0 to its number of entries");
  for (Index i = 0; i < table.rows; ++i) {
    Index previous = -1;
    for (Index entry = offsets[i]; entry < offsets[i + 1]; ++entry) {
      const Index col = table.columns[entry];
      require(col > previous && col < table.cols, "row ", i, " of sparse ", name, " has column ",
              col, ": columns must rise strictly and be below ", table.cols);
      check_entry(name, table.values[entry], i, col);
      previous = col;
    }
  }
}

template <class T>
void check_entries(std::string_view name, const CsrView<T>& table, const Job& /*job*/) {
  check_sparse(name, table);
}

// The tolerance passes a matrix that was computed in single precision.
template <class T>
void check_mirror(std::string_view name, ConstView<T> matrix, const Job& job) {
  double largest = 0;
  for (Index i = 0; i < matrix.rows; ++i) {
    largest = std::max<double>({largest, std::abs(matrix(i, i)), std::abs(matrix(i, 0))});
  }
  parallel_for(job, Blocks{matrix.rows, 32}, Work(matrix.rows, matrix.rows, 8), [&](Range rows) {
    for (Index j = rows.first; j < matrix.cols; ++j) {
      for (Index i = rows.first; i < rows.end(); ++i) {
        const double upper = matrix(i, j);
        const double lower = matrix(j, i);
        require(std::abs(upper - lower) <= 1e-4 * (largest + std::abs(upper)), name,
                " must be symmetric, but has ", upper, " at row ", i, ", column ", j, " and ",
                lower, " opposite");
      }
    }
  });
}

}  // namespace

void require_finite(std::string_view name, double value) {
  require(std::isfinite(value), name, " is ", value, ", but must be finite");
}

void require_positive(std::string_view name, double value) {
  require(value > 0 && std::isfinite(value), name, " is ", value,
          ", but must be positive and finite");
}

void require_non_negative(std::string_view name, double value) {
  require(value >= 0 && std::isfinite(value), name, " is ", value,
          ", but must be finite and not negative");
}

void require_length(std::string_view name, Index length, Index rows) {
  require(length == rows, name, " has ", length, " rows, but X has ", rows);
}

bool all_finite(const double* values, Index count) {
  return are_finite(values, count, 1);
}

void check_inertia(double inertia) {
  require(std::isfinite(inertia),
          "the inertia overflows double precision: rescale X or the weights");
}

std::vector<double> checked_alphas(double alpha, std::vector<double> by_target, Index targets) {
  if (by_target.empty()) by_target.assign(std::max<Index>(targets, 1), alpha);
  for (const double each : by_target) require_non_negative("alpha", each);
  require(targets == 0 || std::ssize(by_target) == targets, "alpha has ", by_target.size(),
          " values, but y has ", targets, " targets");
  return by_target;
}

void check_table(std::string_view name, const Table& table, const Job& job) {
  require(table.rows() > 0 && table.cols() > 0, name, " has ", table.rows(), " rows and ",
          table.cols(), " columns, but needs at least one of each");
  table.visit([&](const auto& view) { check_entries(name, view, job); });
}

void check_table(const Table& X, const Context& context) {
  check_table("X", X, Job(context));
}

void check_symmetric(std::string_view name, const Table& table, const Job& job) {
  table.visit([&](const auto& view) {
    if constexpr (requires { view(0, 0); }) check_mirror(name, view, job);
  });
}

void check_structure(std::string_view name, const CsrView<double>& table) {
  check_sparse(name, table);
}

void check_weights(Weights weights, Index rows) {
  if (weights.empty()) return;
  require_length("sample_weight", std::ssize(weights), rows);
  for (Index i = 0; i < rows; ++i) {
    require(weights[i] >= 0 && std::isfinite(weights[i]), "sample_weight is ", weights[i],
            " at row ", i, ", but must be finite and not negative");
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  require(total > 0, "every sample weight is zero: at least one must be positive");
  require_finite("the sum of sample_weight", total);
}

}  // namespace dmx
