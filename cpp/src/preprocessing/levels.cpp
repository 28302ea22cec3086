#include "preprocessing/levels.hpp"

#include <cmath>
#include <vector>

#include "preprocessing/text_values.hpp"

namespace dmx::preprocessing {
namespace {

// None for a number so large that several codes would round to it.
std::optional<std::string> value_text(const std::string& text) {
  std::optional<double> value = parse_number_or_boolean(text);
  if (!value) value = parse_time(text);
  if (!value || std::abs(*value) >= 0x1p53) return {};
  return number_text(*value);
}

}  // namespace

RawColumn as_levels(const RawColumn& column) {
  if (column.has_levels()) return column;
  struct Store {
    std::vector<std::int32_t> codes;
    std::vector<std::string> levels;
  };
  const auto store = std::make_shared<Store>();
  std::unordered_map<double, std::int32_t> known;
  store->codes.resize(column.rows(), -1);
  for (Index i = 0; i < column.rows(); ++i) {
    const double value = column.numbers(i, 0);
    if (std::isnan(value)) continue;
    const auto [found, is_new] = known.try_emplace(value, static_cast<std::int32_t>(known.size()));
    if (is_new) store->levels.push_back(number_text(value));
    store->codes[i] = found->second;
  }
  return {column.name, RawColumn::Type::category, {}, store->codes, store->levels, store};
}

LevelIndex::LevelIndex(std::span<const std::string> levels) {
  for (Index k = 0; k < std::ssize(levels); ++k) positions_.try_emplace(levels[k], k);
  for (Index k = 0; k < std::ssize(levels); ++k) {
    if (const auto other = value_text(levels[k])) positions_.try_emplace(*other, k);
  }
}

std::optional<Index> LevelIndex::find(const std::string& text) const {
  auto found = positions_.find(text);
  if (found == positions_.end()) {
    if (const auto other = value_text(text)) found = positions_.find(*other);
  }
  if (found == positions_.end()) return {};
  return found->second;
}

}  // namespace dmx::preprocessing
