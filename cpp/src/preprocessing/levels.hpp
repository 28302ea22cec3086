// The levels of a categorical column.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "dmx/raw_table.hpp"

namespace dmx::preprocessing {

/// A column of numbers or times as categories, each spelled by `number_text`.
RawColumn as_levels(const RawColumn& column);

/// Finds a level by its text or else by its value, so that 1, "1.0" and "01" can be one level.
class LevelIndex {
 public:
  LevelIndex() = default;
  explicit LevelIndex(std::span<const std::string> levels);

  std::optional<Index> find(const std::string& text) const;

 private:
  std::unordered_map<std::string, Index> positions_;
};

}  // namespace dmx::preprocessing
