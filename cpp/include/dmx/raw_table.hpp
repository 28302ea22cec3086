// Tables as people hold them: named columns of numbers, times and text, with missing values.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "dmx/types.hpp"

namespace dmx {

/// One cell: a number, text in UTF-8, or missing. NaN is missing too. Text may spell a number, or a
/// date or time as in ISO 8601, so the cells of a CSV file need no conversion.
class Value {
 public:
  Value() = default;
  template <class T>
    requires std::is_arithmetic_v<T>
  Value(T number) : number_(static_cast<double>(number)) {}
  Value(std::string text) : is_text_(true), text_(std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}

  bool is_text() const { return is_text_; }
  double number() const { return number_; }
  const std::string& text() const { return text_; }

 private:
  // With a variant, GCC 12 gives a false alarm wherever a row is written.
  bool is_text_ = false;
  double number_ = std::numeric_limits<double>::quiet_NaN();
  std::string text_;
};

/// As in `{{"age", 39}, {"city", "Lyon"}, {"income", {}}}`.
using RawRow = std::map<std::string, Value, std::less<>>;

/// A view of one column.
struct RawColumn {
  enum class Type : std::uint8_t {
    number,
    time,      ///< Seconds since 1970 in UTC.
    text,      ///< An encoder decides what it holds.
    category,  ///< Text that is known to be categories.
    ordered,   ///< Categories whose levels are in their order.
  };

  std::string name;
  Type type = Type::number;
  /// For numbers and times: one column, with NaN where a value is missing.
  ConstView<double> numbers = {};
  /// For the others: each row's position in `levels`, or -1 where it is missing.
  std::span<const std::int32_t> codes = {};
  std::span<const std::string> levels = {};
  /// Without an owner, the values must outlive the column.
  std::shared_ptr<const void> owner = nullptr;

  bool has_levels() const { return type != Type::number && type != Type::time; }
  Index rows() const { return has_levels() ? std::ssize(codes) : numbers.rows; }
};

/// Gathers a column from its cells. It is one of numbers unless a cell is text.
class ColumnBuilder {
 public:
  void add(double number);
  void add(std::string_view text);
  RawColumn finish(std::string name) &&;

 private:
  std::vector<double> numbers_;  // Until the first text.
  std::vector<std::int32_t> codes_;
  std::unordered_map<std::string, std::int32_t> levels_;
};

class RawTable {
 public:
  /// Throws `std::invalid_argument` if two columns share a name or differ in length.
  explicit RawTable(std::vector<RawColumn> columns, Index first_row = 0);
  /// Every row must name the same columns.
  RawTable(const std::vector<RawRow>& rows) : RawTable(columns_of(rows)) {}
  RawTable(const RawRow& row) : RawTable(columns_of({&row, 1})) {}
  /// A view of numbers, with a name for each column.
  RawTable(ConstView<double> numbers, std::span<const std::string> names);

  const std::vector<RawColumn>& columns() const { return columns_; }
  Index rows() const { return columns_.empty() ? 0 : columns_[0].rows(); }
  /// The number by which messages call the first row.
  Index first_row() const { return first_row_; }

  /// Null if there is no such column.
  const RawColumn* find(std::string_view name) const;
  RawTable middle_rows(Index first, Index count) const;

 private:
  static std::vector<RawColumn> columns_of(std::span<const RawRow> rows);

  std::vector<RawColumn> columns_;
  std::vector<Index> by_name_;
  Index first_row_;
};

}  // namespace dmx
