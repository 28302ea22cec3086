// Condensing the rows of blocks, which is all that a linear fit asks and the first that others do.
#include <map>

#include "base/checks.hpp"
#include "blocks/questions.hpp"
#include "linalg/normal_factor.hpp"

namespace dmx::blocks {
namespace {

Record condensing(Side side, bool with_triangle, bool with_counts, Weights refused) {
  require(refused.empty(), "sample_weight is in the options, but belongs with the blocks");
  Record question{.kind = "condense"};
  question.set("side", Array::scalar(static_cast<Index>(side)));
  question.set("with_triangle", Array::scalar(static_cast<Index>(with_triangle)));
  question.set("with_counts", Array::scalar(static_cast<Index>(with_counts)));
  return question;
}

CondensedGroups groups_in(const Record& answer) {
  CondensedGroups groups = condensed_in(answer);
  require(!groups.empty(), "X has no rows of positive weight, but needs at least one");
  return groups;
}

std::map<int, WeightedRows> by_class(const WeightedRows& rows, Labels labels) {
  std::map<int, WeightedRows> classes;
  for (Index i = 0; i < rows.count(); ++i) {
    WeightedRows& own = classes.try_emplace(labels[rows.row(i)], rows.table).first->second;
    own.weight_exponent = rows.weight_exponent;
    own.picked.push_back(rows.row(i));
    if (!rows.weights.empty()) own.weights.push_back(rows.weights[i]);
  }
  return classes;
}

// The means of the targets, as a row of their weight and then the means.
Array targets_of(const WeightedRows& rows, ConstView<double> y, const Job& job) {
  const Condensed targets = Condensed::of(rows.with(y), {}, false, job);
  Matrix<double> row(1, 1 + y.cols, targets.weight());
  for (Index j = 0; j < y.cols; ++j) row(0, 1 + j) = targets.mean(j);
  return Array::of(std::move(row));
}

}  // namespace

Record answer_condense(const Respondent& block) {
  const auto side = static_cast<Side>(block.question.scalar<Index>("side"));
  const bool with_triangle = block.question.scalar<Index>("with_triangle") != 0;
  const ConstView<double> y = side == Side::targets ? block.y : ConstView<double>{};
  if (side == Side::targets) check_table("y", y, block.job);
  if (side == Side::labels) require_length("y", std::ssize(block.labels), block.X.rows());
  Record answer = empty_answer();
  Index weighted = 0;
  if (block.has_weight()) {
    const WeightedRows rows = WeightedRows::of(block.X, block.sample_weight, block.job);
    weighted = rows.count();
    const auto classes = side == Side::labels ? by_class(rows, block.labels)
                                              : std::map<int, WeightedRows>{{0, rows}};
    const Index cols = rows.cols() + y.cols;
    const double each =
        with_triangle ? NormalFactor::bytes(cols) : 200.0 * static_cast<double>(cols);
    block.job.require_memory(each * static_cast<double>(classes.size()),
                             message("summing up ", cols, " columns"), "take fewer");
    CondensedGroups groups;
    for (const auto& [label, own] : classes) {
      groups[label] =
          Condensed::of(own, with_triangle ? y : ConstView<double>{}, with_triangle, block.job);
    }
    store(groups, answer);
    if (y.cols > 0 && !with_triangle) answer.set("list_targets", targets_of(rows, y, block.job));
  } else {
    check_table("X", block.X, block.job);
  }
  if (block.question.scalar<Index>("with_counts") != 0) {
    const Matrix<Index> counts{{block.number, block.X.rows(), weighted}};
    answer.set("list_blocks", Array::of(Matrix<double>(counts.view())));
  }
  return answer;
}

CondensedGroups ask_condensed(const Ask& ask, Side side, bool with_triangle, Weights refused) {
  CondensedGroups groups = groups_in(ask(condensing(side, with_triangle, false, refused)));
  const Condensed& first = groups.begin()->second;
  require((first.triangle.size() > 0 || !with_triangle) &&
              (first.columns.cols() > first.features()) == (side == Side::targets),
          "the rows were summed up for another kind of fit: start again");
  return groups;
}

Survey Survey::of(const Ask& ask, Side side, Weights refused, const Job& job) {
  const Record answer = ask(condensing(side, false, true, refused));
  const CondensedGroups groups = groups_in(answer);
  Survey survey;
  Condensed all = groups.begin()->second;
  for (const auto& [label, group] : groups) {
    if (survey.classes.size() > 0) all.merge(group, job);
    survey.classes.labels.push_back(label);
    survey.classes.weights.push_back(group.weight());
  }
  require(side != Side::labels || groups.size() >= 2,
          "y has only one class, but a classifier needs at least two");
  survey.weight = all.weight();
  require_finite("the sum of sample_weight", survey.weight);
  for (Index j = 0; j < all.features(); ++j) {
    survey.moments.mean.push_back(all.mean(j));
    survey.moments.deviation.push_back(all.deviation(j));
  }
  survey.moments.absolute_deviation = survey.moments.deviation;
  if (side == Side::targets) {
    const ConstView<double> parts = answer.matrix<double>("list_targets");
    const Matrix<double> weights(parts.middle_cols(0, 1));
    survey.target_means = weighted_means(parts.middle_cols(1, parts.cols - 1),
                                         {weights.data(), weights.data() + weights.size()});
  }
  const Matrix<Index> counts(answer.matrix<double>("list_blocks"));
  for (Index b = 1; b < counts.rows(); ++b) {
    require(counts(b, 0) > counts(b - 1, 0),
            "the blocks must be merged in the order of their numbers");
  }
  survey.firsts = Matrix<Index>(counts(counts.rows() - 1, 0) + 1, 2, 0);
  for (Index b = 0; b < counts.rows(); ++b) {
    survey.firsts(counts(b, 0), 0) = std::exchange(survey.all_rows, survey.all_rows + counts(b, 1));
    survey.firsts(counts(b, 0), 1) = std::exchange(survey.rows, survey.rows + counts(b, 2));
  }
  return survey;
}

Record Survey::drawing(std::string kind, Index count, std::uint64_t seed) const {
  Record question{.kind = std::move(kind)};
  question.set("firsts", Array::of(firsts));
  question.set("count", Array::scalar(count));
  question.set("seed", Array::scalar(static_cast<Index>(seed)));
  return question;
}

}  // namespace dmx::blocks
