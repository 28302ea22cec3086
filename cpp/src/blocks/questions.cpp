#include "blocks/questions.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "base/checks.hpp"
#include "base/priority_draw.hpp"
#include "models/header.hpp"

namespace dmx::blocks {
namespace {

// The columns of `drawn` that come before a row's own.
constexpr Index key_column = 0;
constexpr Index chance_column = 1;
constexpr Index weight_column = 2;
constexpr Index position_column = 3;
constexpr Index drawn_header = 4;

std::vector<double> column_of(ConstView<double> table, Index j) {
  std::vector<double> values(table.rows);
  for (Index i = 0; i < table.rows; ++i) values[i] = table(i, j);
  return values;
}

Matrix<double> merged(const std::string& name, ConstView<double> a, ConstView<double> b) {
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

bool is_plain(std::string_view name) {
  return name == "drawn" || name == "keep" ||
         std::ranges::any_of(std::array{"sum_", "min_", "max_", "list_"},
                             [&](const char* start) { return name.starts_with(start); });
}

}  // namespace

Record answer(const Record& question, const Block& block, const Context& context) {
  using Answerer = Record (*)(const Respondent&);
  constexpr std::array<std::pair<std::string_view, Answerer>, 8> answerers{
      {{"condense", answer_condense},
       {"deviations", answer_deviations},
       {"draw", answer_draw},
       {"features", answer_features},
       {"left_out", answer_left_out},
       {"assign", answer_assign},
       {"columns", answer_columns},
       {"ranks", answer_ranks}}};
  const Job job(context);
  const Index rows = block.X.rows();
  require_dense("X", block.X);
  require(block.number >= 0, "a block's number is ", block.number, ", but must not be negative");
  if (block.y.cols > 0) require_length("y", block.y.rows, rows);
  if (!block.labels.empty()) require_length("y", std::ssize(block.labels), rows);
  if (!block.sample_weight.empty()) {
    require_length("sample_weight", std::ssize(block.sample_weight), rows);
  }
  if (rows == 0) return empty_answer();
  for (const auto& [kind, answerer] : answerers) {
    if (kind == question.kind) return answerer({block, question, job, context});
  }
  refuse("this release knows no question '", question.kind, "': run the same one everywhere");
}

Record merge(const Record& first, const Record& second, const Context& context) {
  const Job job(context);
  Record result = empty_answer();
  CondensedGroups groups;
  for (const Record* part : {&first, &second}) {
    if (part->arrays.empty()) continue;
    checked_header(*part, answer_kind);
    for (auto& [label, group] : condensed_in(*part)) {
      if (!groups.empty()) groups.begin()->second.widen(group);  // It checks their shapes.
      const auto [place, is_new] = groups.try_emplace(label, std::move(group));
      if (!is_new) place->second.merge(std::move(group), job);  // NOLINT(bugprone-use-after-move)
    }
    for (const auto& [name, array] : part->arrays) {
      if (!is_plain(name)) continue;
      const ConstView<double> values = part->matrix<double>(name);
      result.set(name,
                 Array::of(result.has(name) ? merged(name, result.matrix<double>(name), values)
                                            : Matrix<double>(values)));
    }
  }
  store(groups, result);
  if (result.has("drawn")) {
    const ConstView<double> drawn = result.matrix<double>("drawn");
    const double keep = result.scalar<double>("keep");
    if (drawn.cols <= drawn_header || !(keep >= 0 && keep < 0x1p53)) {
      result.reject("drawn", "is damaged");
    }
    result.set("drawn", Array::of(pick_rows(drawn, least_keys(column_of(drawn, key_column),
                                                              static_cast<Index>(keep)))));
  }
  return result;
}

bool Respondent::has_weight() const {
  return sample_weight.empty() ||
         std::ranges::any_of(sample_weight, [](double weight) { return weight != 0; });
}

WeightedSubset Respondent::subset() const {
  check_table("X", X, job);
  return has_weight() ? WeightedSubset::of(X.rows(), sample_weight) : WeightedSubset();
}

void add_draw(const Respondent& block, const WeightedSubset& subset, Weights chances,
              Record& answer) {
  const Record& question = block.question;
  const ConstView<Index> firsts = question.matrix<Index>("firsts");
  require(block.number < firsts.rows, "the blocks have changed since the fit began");
  const auto count = question.scalar<Index>("count");
  const auto draw =
      PriorityDraw::of(chances, count, question.scalar<Index>("seed"), firsts(block.number, 1));
  Matrix<double> drawn(std::ssize(draw.places), drawn_header + block.X.cols());
  for (Index k = 0; k < drawn.rows(); ++k) {
    const Index place = draw.places[k];
    drawn(k, key_column) = draw.keys[k];
    drawn(k, chance_column) = chances[place];
    drawn(k, weight_column) = subset.weights[place];
    drawn(k, position_column) = static_cast<double>(firsts(block.number, 0) + subset.rows[place]);
    read_row(block.X, subset.rows[place], drawn.row(k) + drawn_header);
  }
  answer.set("drawn", Array::of(std::move(drawn)));
  answer.set("keep", Array::scalar(static_cast<double>(count)));
}

Drawn Drawn::in(const Record& answer) {
  const ConstView<double> drawn = answer.matrix<double>("drawn");
  const std::vector<double> positions = column_of(drawn, position_column);
  return {Matrix<double>(drawn.middle_cols(drawn_header, drawn.cols - drawn_header)),
          column_of(drawn, key_column),
          column_of(drawn, chance_column),
          column_of(drawn, weight_column),
          {positions.begin(), positions.end()}};
}

std::vector<double> Drawn::stand_ins() const {
  std::vector<double> result = stand_in_weights(chances, keys);
  for (Index k = 0; k < size(); ++k) result[k] *= weights[k] / chances[k];
  return result;
}

}  // namespace dmx::blocks
