// The reduce step, by the rules in map_reduce/task.hpp.
#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/checks.hpp"
#include "base/header.hpp"
#include "dmx/blocks.hpp"
#include "exact/condensed.hpp"
#include "map_reduce/draw.hpp"

namespace dmx::blocks {
namespace {

Matrix<double> combined(const std::string& name, ConstView<double> a, ConstView<double> b) {
  const bool is_list = name.starts_with("list_") || name == "drawn";
  require(a.cols == b.cols && (is_list || a.rows == b.rows),
          "the blocks differ in their numbers of columns or targets");
  if (is_list) return stacked(a, b);
  Matrix<double> result(a);
  const auto combine = [&](auto how) {
    std::transform(a.data, a.data + result.size(), b.data, result.data(), how);
  };
  if (name.starts_with("sum_")) combine(std::plus());
  if (name.starts_with("min_")) combine(std::ranges::min);
  if (name.starts_with("max_")) combine(std::ranges::max);
  return result;
}

bool reduces_by_name(std::string_view name) {
  return name == "drawn" || name == "keep" ||
         std::ranges::any_of(std::array{"sum_", "min_", "max_", "list_"},
                             [&](const char* start) { return name.starts_with(start); });
}

}  // namespace

Record reduce(const Record& first, const Record& second, const Context& context) {
  const Job job(context);
  Record result = empty_partial();
  CondensedGroups groups;
  for (const Record* part : {&first, &second}) {
    if (part->arrays.empty()) continue;
    checked_header(*part, partial_kind);
    for (auto& [label, group] : condensed_in(*part)) {
      if (!groups.empty()) groups.begin()->second.widen(group);  // It checks their shapes.
      const auto [place, is_new] = groups.try_emplace(label, std::move(group));
      if (!is_new) place->second.merge(std::move(group), job);  // NOLINT(bugprone-use-after-move)
    }
    for (const auto& [name, array] : part->arrays) {
      if (!reduces_by_name(name)) continue;
      const ConstView<double> values = part->matrix<double>(name);
      result.set(name,
                 Array::of(result.has(name) ? combined(name, result.matrix<double>(name), values)
                                            : Matrix<double>(values)));
    }
  }
  store(groups, result);
  if (result.has("drawn")) trim_draw(result);
  return result;
}

Record merge(const Record& first, const Record& second, const Context& context) {
  return reduce(first, second, context);
}

}  // namespace dmx::blocks
