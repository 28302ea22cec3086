// Picking and reading rows, whatever the form of the table.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include "dmx/types.hpp"

namespace dmx {

/// Positions of rows in a table.
using RowList = std::span<const Index>;

inline std::vector<Index> sequence(Index count, Index first = 0) {
  std::vector<Index> positions(count);
  std::iota(positions.begin(), positions.end(), first);
  return positions;
}

/// The entries of `values` at `positions`.
template <class Values>
auto pick(const Values& values, RowList positions) {
  std::vector<typename Values::value_type> picked(positions.size());
  std::ranges::transform(positions, picked.begin(), [&](Index i) { return values[i]; });
  return picked;
}

/// Calls `visit(column, value)` for each stored entry of a row, from the left.
template <class T, class Visit>
void for_each_entry(ConstView<T> table, Index row, Visit visit) {
  const T* values = table.row(row);
  if (table.col_stride == 1) {  // The same loop, in a form that vectorises.
    for (Index j = 0; j < table.cols; ++j) visit(j, static_cast<double>(values[j]));
  } else {
    for (Index j = 0; j < table.cols; ++j) visit(j, static_cast<double>(table(row, j)));
  }
}

template <class T, class Visit>
void for_each_entry(const CsrView<T>& table, Index row, Visit visit) {
  for (Index entry = table.offsets[row]; entry < table.offsets[row + 1]; ++entry) {
    visit(Index{table.columns[entry]}, static_cast<double>(table.values[entry]));
  }
}

template <class Visit>
void for_each_entry(const Table& table, Index row, Visit visit) {
  table.visit([&](const auto& view) { for_each_entry(view, row, visit); });
}

/// The entries that a row stores, on average.
inline Index row_cost(const Table& table) {
  return table.visit([](const auto& view) -> Index {
    if constexpr (requires { view.offsets; }) {
      return std::ssize(view.values) / std::max<Index>(view.rows, 1) + 1;
    } else {
      return view.cols;
    }
  });
}

/// Writes all `table.cols()` values of a row.
inline void read_row(const Table& table, Index row, double* out) {
  if (table.is_sparse()) std::fill_n(out, table.cols(), 0.0);
  for_each_entry(table, row, [out](Index j, double value) { out[j] = value; });
}

/// One value of a dense table.
inline double read_entry(const Table& table, Index row, Index col) {
  return table.visit([=](const auto& view) -> double {
    if constexpr (requires { view(row, col); }) return view(row, col);
    throw std::invalid_argument("sparse input is not supported here: pass a dense table");
  });
}

inline Matrix<double> pick_rows(const Table& table, RowList rows) {
  Matrix<double> picked(std::ssize(rows), table.cols());
  for (Index i = 0; i < picked.rows(); ++i) read_row(table, rows[i], picked.row(i));
  return picked;
}

/// Sparse rows that own their entries.
template <class T>
struct SparseRows {
  std::vector<T> values;
  std::vector<std::int32_t> columns;
  std::vector<std::int32_t> offsets = {0};

  void clear() {
    values.clear();
    columns.clear();
    offsets.resize(1);
  }

  void append(const Table& table, Index row) {
    for_each_entry(table, row, [&](Index j, double value) {
      if (value == 0) return;
      values.push_back(static_cast<T>(value));
      columns.push_back(static_cast<std::int32_t>(j));
    });
    offsets.push_back(static_cast<std::int32_t>(values.size()));
  }

  CsrView<T> view(Index cols) const {
    return {values, columns, offsets, std::ssize(offsets) - 1, cols};
  }
};

}  // namespace dmx
