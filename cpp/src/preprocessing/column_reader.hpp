// One column of a raw table, as the step that reads it sees it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "dmx/preprocessing.hpp"
#include "preprocessing/program.hpp"

namespace dmx::preprocessing {

class ColumnReader {
 public:
  /// Throws `std::invalid_argument` if the column is absent, or holds what the step cannot read.
  /// The table must outlive this object.
  ColumnReader(const Step& step, const std::string& name, const RawTable& table);

  void read(Range rows, double* out) const;
  const std::optional<Notice>& notice() const { return notice_; }

 private:
  double level_value(const Step& step, const std::string& text, Index row);
  double text_value(const Step& step, const std::string& text, Index row);

  RawColumn column_;
  Index first_row_;
  std::vector<double> values_;  // Of a missing value, and then of each level that occurs.
  std::optional<Notice> notice_;
};

/// As "column 'a' holds 'x' at row 3".
std::string describe_cell(const RawColumn& column, Index row, Index first_row);

[[noreturn]] void refuse_infinity(const RawColumn& column, Index row, Index first_row);

}  // namespace dmx::preprocessing
