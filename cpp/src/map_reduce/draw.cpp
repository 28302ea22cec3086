#include "map_reduce/draw.hpp"

#include <utility>

#include "base/checks.hpp"
#include "base/priority_draw.hpp"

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

}  // namespace

Record map_draw(const MapTask& task) {
  const WeightedSubset subset = task.subset();
  Record partial = empty_partial();
  add_draw(task, subset, subset.weights, partial);
  return partial;
}

void add_draw(const MapTask& task, const WeightedSubset& subset, Weights chances, Record& partial) {
  const Record& request = task.request;
  const ConstView<Index> firsts = request.matrix<Index>("firsts");
  require(task.number < firsts.rows, "the blocks have changed since the fit began");
  const auto count = request.scalar<Index>("count");
  const auto draw =
      PriorityDraw::of(chances, count, request.scalar<Index>("seed"), firsts(task.number, 1));
  Matrix<double> drawn(std::ssize(draw.places), drawn_header + task.X.cols());
  for (Index k = 0; k < drawn.rows(); ++k) {
    const Index place = draw.places[k];
    drawn(k, key_column) = draw.keys[k];
    drawn(k, chance_column) = chances[place];
    drawn(k, weight_column) = subset.weights[place];
    drawn(k, position_column) = static_cast<double>(firsts(task.number, 0) + subset.rows[place]);
    read_row(task.X, subset.rows[place], drawn.row(k) + drawn_header);
  }
  partial.set("drawn", Array::of(std::move(drawn)));
  partial.set("keep", Array::scalar(static_cast<double>(count)));
}

void trim_draw(Record& partial) {
  const ConstView<double> drawn = partial.matrix<double>("drawn");
  const double keep = partial.scalar<double>("keep");
  if (drawn.cols <= drawn_header || !(keep >= 0 && keep < 0x1p53)) {
    partial.reject("drawn", "is damaged");
  }
  partial.set("drawn", Array::of(pick_rows(drawn, least_keys(column_of(drawn, key_column),
                                                             static_cast<Index>(keep)))));
}

Drawn Drawn::in(const Record& partial) {
  const ConstView<double> drawn = partial.matrix<double>("drawn");
  const std::vector<double> positions = column_of(drawn, position_column);
  return {Matrix<double>(drawn.middle_cols(drawn_header, drawn.cols - drawn_header)),
          column_of(drawn, key_column),
          column_of(drawn, chance_column),
          column_of(drawn, weight_column),
          {positions.begin(), positions.end()}};
}

std::vector<double> Drawn::sampling_weights() const {
  std::vector<double> result = stand_in_weights(chances, keys);
  for (Index k = 0; k < size(); ++k) result[k] *= weights[k] / chances[k];
  return result;
}

}  // namespace dmx::blocks
