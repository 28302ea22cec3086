#include "dmx/raw_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/rows.hpp"
#include "preprocessing/text_values.hpp"

namespace dmx {
namespace {

using preprocessing::excerpt;

std::vector<RawColumn> columns_in(ConstView<double> numbers, std::span<const std::string> names) {
  require(numbers.cols == std::ssize(names), "X has ", numbers.cols, " columns, but ", names.size(),
          " names");
  std::vector<RawColumn> columns;
  columns.reserve(names.size());
  for (Index j = 0; j < numbers.cols; ++j) {
    columns.push_back({.name = names[j], .numbers = numbers.middle_cols(j, 1)});
  }
  return columns;
}

void check_column(const RawColumn& column, Index rows) {
  if (column.rows() != rows) {
    refuse("column ", excerpt(column.name), " has ", column.rows(), " rows, but the first has ",
           rows);
  }
  if (column.codes.empty()) return;
  const auto [least, most] = std::ranges::minmax(column.codes);
  if (least < -1 || most >= std::ssize(column.levels)) {
    refuse("column ", excerpt(column.name), " has a code that is none of its levels");
  }
}

}  // namespace

void ColumnBuilder::add(double number) {
  if (levels_.empty()) {
    numbers_.push_back(number);
  } else if (std::isnan(number)) {
    codes_.push_back(-1);
  } else {
    add(preprocessing::number_text(number));
  }
}

void ColumnBuilder::add(std::string_view text) {
  const auto next = static_cast<std::int32_t>(levels_.size());
  const std::int32_t code = levels_.try_emplace(std::string(text), next).first->second;
  if (next == 0) {
    for (const double number : std::exchange(numbers_, {})) add(number);
  }
  codes_.push_back(code);
}

RawColumn ColumnBuilder::finish(std::string name) && {
  if (levels_.empty()) {
    const auto numbers = std::make_shared<const std::vector<double>>(std::move(numbers_));
    return {.name = std::move(name), .numbers = column_view(*numbers), .owner = numbers};
  }
  const auto store =
      std::make_shared<std::pair<std::vector<std::int32_t>, std::vector<std::string>>>(
          std::move(codes_), levels_.size());
  for (const auto& [level, code] : levels_) store->second[code] = level;
  return {std::move(name), RawColumn::Type::text, {}, store->first, store->second, store};
}

RawTable::RawTable(std::vector<RawColumn> columns, Index first_row)
    : columns_(std::move(columns)),
      by_name_(sequence(std::ssize(columns_))),
      first_row_(first_row) {
  for (const RawColumn& column : columns_) check_column(column, rows());
  const auto name = [this](Index j) -> const std::string& { return columns_[j].name; };
  std::ranges::sort(by_name_, {}, name);
  if (const auto twice = std::ranges::adjacent_find(by_name_, {}, name); twice != by_name_.end()) {
    refuse("X has two columns named ", excerpt(name(*twice)), ": rename or drop one");
  }
}

RawTable::RawTable(ConstView<double> numbers, std::span<const std::string> names)
    : RawTable(columns_in(numbers, names)) {}

std::vector<RawColumn> RawTable::columns_of(std::span<const RawRow> rows) {
  require(!rows.empty(), "X has no rows, but needs at least one");
  std::vector<ColumnBuilder> builders(rows[0].size());
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const auto name = &RawRow::value_type::first;
    require(std::ranges::equal(rows[i], rows[0], {}, name, name), "row ", i,
            " names other columns than row 0: give a missing value as Value()");
    auto builder = builders.begin();
    for (const auto& cell : rows[i]) {
      if (cell.second.is_text()) {
        builder->add(cell.second.text());
      } else {
        builder->add(cell.second.number());
      }
      ++builder;
    }
  }
  std::vector<RawColumn> columns;
  columns.reserve(builders.size());
  for (const auto& cell : rows[0]) {
    columns.push_back(std::move(builders[columns.size()]).finish(cell.first));
  }
  return columns;
}

const RawColumn* RawTable::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(
      by_name_, name, {}, [this](Index j) -> std::string_view { return columns_[j].name; });
  return found != by_name_.end() && columns_[*found].name == name ? &columns_[*found] : nullptr;
}

RawTable RawTable::middle_rows(Index first, Index count) const {
  require(first >= 0 && count >= 0 && count <= rows() - first, "X has ", rows(), " rows, and no ",
          count, " from row ", first);
  RawTable part = *this;
  part.first_row_ += first;
  for (RawColumn& column : part.columns_) {
    if (column.has_levels()) {
      column.codes = column.codes.subspan(first, count);
    } else {
      column.numbers = column.numbers.middle_rows(first, count);
    }
  }
  return part;
}

}  // namespace dmx
