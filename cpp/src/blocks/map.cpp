// The map step: checks a block, and hands it to the topic whose request it is.
#include <string>

#include "base/checks.hpp"
#include "cluster/kmeans/blockwise.hpp"
#include "discriminant/blockwise.hpp"
#include "dmx/blocks.hpp"
#include "kernel_ridge/blockwise.hpp"
#include "kernel_solvers/blockwise.hpp"
#include "map_reduce/draw.hpp"
#include "map_reduce/survey.hpp"
#include "stats/blockwise.hpp"

namespace dmx::blocks {
namespace {

using Mapper = Record (*)(const MapTask&);

Mapper mapper_for(const Record& request) {
  const std::string& kind = request.kind;
  if (kind == "condense") return map_condense;
  if (kind == "deviations") return map_absolute_deviations;
  if (kind == "draw") return request.has("basis") ? map_draw_outside_span : map_draw;
  if (kind == "features") return request.has("classes") ? map_fisher_sums : map_ridge_sums;
  if (kind == "left_out") return map_fisher_loo;
  if (kind == "assign") return map_assign;
  if (kind == "columns") return map_column_summaries;
  if (kind == "ranks") return map_histograms;
  refuse("this release has no map step '", kind, "': run the same release everywhere");
}

}  // namespace

Record map(const Record& request, const Block& block, const Context& context) {
  const Job job(context);
  const Index rows = block.X.rows();
  require_dense("X", block.X);
  require(block.number >= 0, "a block's number is ", block.number, ", but must not be negative");
  if (block.y.cols > 0) require_length("y", block.y.rows, rows);
  if (!block.labels.empty()) require_length("y", std::ssize(block.labels), rows);
  if (!block.sample_weight.empty()) {
    require_length("sample_weight", std::ssize(block.sample_weight), rows);
  }
  if (rows == 0) return empty_partial();
  return mapper_for(request)({block, request, job, context});
}

Record answer(const Record& question, const Block& block, const Context& context) {
  return map(question, block, context);
}

}  // namespace dmx::blocks
