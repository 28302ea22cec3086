#include <utility>

#include "base/checks.hpp"
#include "base/header.hpp"
#include "base/parallel.hpp"
#include "dmx/preprocessing.hpp"
#include "preprocessing/column_reader.hpp"

namespace dmx {
namespace {

using preprocessing::ColumnReader;
using preprocessing::Program;
using preprocessing::Step;

// Each step runs on so many rows at once, which keeps a hundred steps in the first-level cache.
constexpr Index strip_rows = 32;
constexpr Index task_values = 1 << 19;

std::vector<ColumnReader> readers_of(const Program& program, const RawTable& X) {
  std::vector<ColumnReader> readers;
  for (const Step& step : program.steps) {
    if (reads_column(step.operation)) readers.emplace_back(step, program.columns[step.column], X);
  }
  return readers;
}

std::vector<Notice> notices_of(const std::vector<ColumnReader>& readers) {
  std::vector<Notice> notices;
  for (const ColumnReader& reader : readers) {
    if (const auto& notice = reader.notice()) notices.push_back(*notice);
  }
  return notices;
}

// `values` gets a row for each step.
void run_steps(const Program& program, const RawTable& X, const std::vector<ColumnReader>& readers,
               Range rows, MatrixView<double> values) {
  auto reader = readers.begin();
  for (Index s = 0; s < std::ssize(program.steps); ++s) {
    const Step& step = program.steps[s];
    if (reads_column(step.operation)) {
      (reader++)->read(rows, values.row(s));
      continue;
    }
    const std::span<const double> in(values.row(step.source), rows.count);
    if (const Index refused = apply(step, in, values.row(s)); refused >= 0) {
      const RawColumn& column = *X.find(program.columns[step.column]);
      refuse(preprocessing::describe_cell(column, rows.first + refused, X.first_row()),
             ", an unknown category, which this encoder refuses (handle_unknown='error')");
    }
  }
}

}  // namespace

InputTransform::InputTransform(Record source)
    : record_(checked_header(std::move(source), kind)),
      program_(std::make_shared<const Program>(record_)) {}

const std::vector<std::string>& InputTransform::columns() const {
  return program_->columns;
}

Index InputTransform::outputs() const {
  return std::ssize(program_->outputs);
}

std::vector<Index> InputTransform::origins() const {
  std::vector<Index> origins = program_->outputs;
  for (Index& origin : origins) origin = program_->steps[origin].column;
  return origins;
}

Matrix<double> InputTransform::transform(const RawTable& X, const Context& context) const {
  const double bytes = 8 * static_cast<double>(X.rows()) * static_cast<double>(outputs());
  Job(context).require_memory(bytes, "the encoded table", "take a block of rows at a time");
  Matrix<double> out(X.rows(), outputs());
  transform_into(X, out, context);
  return out;
}

std::vector<Notice> InputTransform::transform_into(const RawTable& X, MatrixView<double> out,
                                                   const Context& context) const {
  const Job job(context);
  const Program& program = *program_;
  const std::vector<ColumnReader> readers = readers_of(program, X);
  require(out.rows == X.rows() && out.cols == outputs(), "the output must have ", X.rows(),
          " rows and ", outputs(), " columns");
  const Index steps = std::ssize(program.steps);
  const Index cost = steps + outputs() + 1;
  const Blocks tasks{X.rows(), round_up(ceil_div(task_values, cost), strip_rows)};
  const Index stride = X.rows() < strip_rows ? X.rows() : odd_stride(strip_rows);
  Stage stage(job, "encoding", static_cast<double>(X.rows()));
  parallel_for(job, tasks, Work(X.rows(), cost, 16), [&](Range task) {
    Matrix<double> values(steps, stride);
    for (Index first = task.first; first < task.end(); first += strip_rows) {
      const Range rows{first, std::min(strip_rows, task.end() - first)};
      run_steps(program, X, readers, rows, values);
      for (Index i = 0; i < rows.count; ++i) {
        for (Index j = 0; j < out.cols; ++j) out(first + i, j) = values(program.outputs[j], i);
      }
    }
    stage.advance(static_cast<double>(task.count));
  });
  return notices_of(readers);
}

std::vector<Notice> InputTransform::notices(const RawTable& X) const {
  return notices_of(readers_of(*program_, X));
}

}  // namespace dmx
