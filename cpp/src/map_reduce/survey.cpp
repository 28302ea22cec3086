#include "map_reduce/survey.hpp"

#include <map>
#include <utility>

#include "base/checks.hpp"
#include "linalg/normal_factor.hpp"

namespace dmx::blocks {
namespace {

// Estimated memory of one column's moments and value range, without a triangle.
constexpr double bytes_per_column = 200;

Record condense_request(Response response, bool with_triangle, bool with_counts, Weights refused) {
  require(refused.empty(), "sample_weight is in the options, but belongs with the blocks");
  Record request{.kind = "condense"};
  request.set("side", Array::scalar(static_cast<Index>(response)));
  request.set("with_triangle", Array::scalar(static_cast<Index>(with_triangle)));
  request.set("with_counts", Array::scalar(static_cast<Index>(with_counts)));
  return request;
}

CondensedGroups groups_in(const Record& partial) {
  CondensedGroups groups = condensed_in(partial);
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

Record map_condense(const MapTask& task) {
  const auto response = static_cast<Response>(task.request.scalar<Index>("side"));
  const bool with_triangle = task.request.scalar<Index>("with_triangle") != 0;
  const ConstView<double> y = response == Response::targets ? task.y : ConstView<double>{};
  if (response == Response::targets) check_table("y", y, task.job);
  if (response == Response::labels) require_length("y", std::ssize(task.labels), task.X.rows());
  Record partial = empty_partial();
  Index weighted = 0;
  if (task.has_weight()) {
    const WeightedRows rows = WeightedRows::of(task.X, task.sample_weight, task.job);
    weighted = rows.count();
    const auto classes = response == Response::labels ? by_class(rows, task.labels)
                                                      : std::map<int, WeightedRows>{{0, rows}};
    const Index cols = rows.cols() + y.cols;
    const double each =
        with_triangle ? NormalFactor::bytes(cols) : bytes_per_column * static_cast<double>(cols);
    task.job.require_memory(each * static_cast<double>(classes.size()),
                            message("summarising ", cols, " columns"), "take fewer");
    CondensedGroups groups;
    for (const auto& [label, own] : classes) {
      groups[label] =
          Condensed::of(own, with_triangle ? y : ConstView<double>{}, with_triangle, task.job);
    }
    store(groups, partial);
    if (y.cols > 0 && !with_triangle) partial.set("list_targets", targets_of(rows, y, task.job));
  } else {
    check_table("X", task.X, task.job);
  }
  if (task.request.scalar<Index>("with_counts") != 0) {
    const Matrix<Index> counts{{task.number, task.X.rows(), weighted}};
    partial.set("list_blocks", Array::of(Matrix<double>(counts.view())));
  }
  return partial;
}

CondensedGroups condense_blocks(const MapReduce& map_reduce, Response response, bool with_triangle,
                                Weights refused) {
  CondensedGroups groups =
      groups_in(map_reduce(condense_request(response, with_triangle, false, refused)));
  const Condensed& first = groups.begin()->second;
  require((first.triangle.size() > 0 || !with_triangle) &&
              (first.columns.cols() > first.features()) == (response == Response::targets),
          "the partial result belongs to another kind of fit: start again");
  return groups;
}

Survey Survey::of(const MapReduce& map_reduce, Response response, Weights refused, const Job& job) {
  const Record partial = map_reduce(condense_request(response, false, true, refused));
  const CondensedGroups groups = groups_in(partial);
  Survey survey;
  Condensed all = groups.begin()->second;
  for (const auto& [label, group] : groups) {
    if (survey.classes.size() > 0) all.merge(group, job);
    survey.classes.labels.push_back(label);
    survey.classes.weights.push_back(group.weight());
  }
  require(response != Response::labels || groups.size() >= 2,
          "y has only one class, but a classifier needs at least two");
  survey.weight = all.weight();
  require_finite("the sum of sample_weight", survey.weight);
  for (Index j = 0; j < all.features(); ++j) {
    survey.moments.mean.push_back(all.mean(j));
    survey.moments.deviation.push_back(all.deviation(j));
  }
  survey.moments.absolute_deviation = survey.moments.deviation;
  if (response == Response::targets) {
    const ConstView<double> parts = partial.matrix<double>("list_targets");
    const Matrix<double> weights(parts.middle_cols(0, 1));
    survey.target_means = weighted_means(parts.middle_cols(1, parts.cols - 1),
                                         {weights.data(), weights.data() + weights.size()});
  }
  const Matrix<Index> counts(partial.matrix<double>("list_blocks"));
  for (Index b = 1; b < counts.rows(); ++b) {
    require(counts(b, 0) > counts(b - 1, 0),
            "the blocks must be reduced in the order of their numbers");
  }
  survey.firsts = Matrix<Index>(counts(counts.rows() - 1, 0) + 1, 2, 0);
  for (Index b = 0; b < counts.rows(); ++b) {
    survey.firsts(counts(b, 0), 0) = std::exchange(survey.all_rows, survey.all_rows + counts(b, 1));
    survey.firsts(counts(b, 0), 1) = std::exchange(survey.rows, survey.rows + counts(b, 2));
  }
  return survey;
}

Record Survey::draw_request(std::string kind, Index count, std::uint64_t seed) const {
  Record request{.kind = std::move(kind)};
  request.set("firsts", Array::of(firsts));
  request.set("count", Array::scalar(count));
  request.set("seed", Array::scalar(static_cast<Index>(seed)));
  return request;
}

}  // namespace dmx::blocks
