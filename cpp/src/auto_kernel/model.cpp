#include <cmath>
#include <utility>

#include "auto_kernel/blend.hpp"
#include "auto_kernel/expert.hpp"
#include "base/checks.hpp"
#include "base/header.hpp"
#include "base/record_parts.hpp"
#include "linalg/vector.hpp"
#include "models/scores.hpp"

namespace dmx {
namespace {

using auto_kernel::Expert;

// Rows are encoded a block at a time, of about so many values.
constexpr Index block_values = 1 << 21;

Index scores_of(const Record& record) {
  const Index classes = std::ssize(record.vector<int>("classes"));
  if (classes < 2) record.reject("classes", "has fewer than two");
  return classes == 2 ? 1 : classes;
}

}  // namespace

KernelBlend::KernelBlend(Record record, std::string_view kind, Index scores)
    : record_(checked_header(std::move(record), kind)),
      transform_(part_of(record_, "", InputTransform::kind)) {
  const auto members = record_.scalar<Index>("n_members");
  const auto count = record_.scalar<Index>("n_experts");
  if (members < 1 || members > count || count % members != 0) {
    record_.reject("n_experts", "is no multiple of the members");
  }
  std::vector<Expert> experts;
  experts.reserve(std::min<std::size_t>(count, record_.arrays.size()));
  for (Index e = 0; e < count; ++e) {
    experts.emplace_back(part_of(record_, auto_kernel::expert_prefix(e), InputTransform::kind),
                         transform_.outputs(), scores);
  }
  experts_ = std::make_shared<const std::vector<Expert>>(std::move(experts));
}

// The experts of a member, one for each fold, follow each other.
std::vector<Matrix<double>> KernelBlend::member_scores(const RawTable& X,
                                                       const Context& context) const {
  const Job job(context);
  require(X.rows() > 0, "X has no rows, but needs at least one");
  const auto members = record_.scalar<Index>("n_members");
  const Index folds = std::ssize(*experts_) / members;
  const Index scores = record_.kind == AutoKernelClassifier::kind ? scores_of(record_) : 1;
  job.require_memory(
      8 * static_cast<double>(X.rows()) * static_cast<double>(scores * (members + 3)),
      message("predicting ", X.rows(), " rows"), "take a block of rows at a time");
  std::vector<Matrix<double>> sums(members, Matrix<double>(X.rows(), scores, 0.0));
  const Blocks blocks{X.rows(), ceil_div(block_values, transform_.outputs() + 1)};
  Stage stage(job, "predicting", static_cast<double>(blocks.count() * std::ssize(*experts_)));
  for (Index block = 0; block < blocks.count(); ++block) {
    const auto [first, count] = blocks[block];
    const Matrix<double> values = transform_.transform(X.middle_rows(first, count), job.nested());
    const auto_kernel::EncodedTable encoded(values);
    for (Index e = 0; e < std::ssize(*experts_); ++e, stage.advance(1)) {
      const Matrix<double> own = (*experts_)[e].scores(encoded, job);
      add_scaled(sums[e / folds].row(first), 1 / static_cast<double>(folds), own.data(),
                 own.size());
    }
  }
  return sums;
}

AutoKernelRegressor::AutoKernelRegressor(Record source) : KernelBlend(std::move(source), kind, 1) {
  auto_kernel::check_value_blend(record());
}

std::vector<double> AutoKernelRegressor::predict(const RawTable& X, const Context& context) const {
  return auto_kernel::blended_values(record(), member_scores(X, context));
}

AutoKernelClassifier::AutoKernelClassifier(const Record& source)
    : KernelBlend(source, kind, scores_of(checked_header(source, kind))) {
  auto_kernel::check_class_blend(record(), scores_of(record()));
}

Matrix<double> AutoKernelClassifier::decision_function(const RawTable& X,
                                                       const Context& context) const {
  return auto_kernel::blended_logits(record(), member_scores(X, context));
}

std::vector<int> AutoKernelClassifier::predict(const RawTable& X, const Context& context) const {
  return best_labels(decision_function(X, context), classes());
}

Matrix<double> AutoKernelClassifier::predict_log_proba(const RawTable& X,
                                                       const Context& context) const {
  return auto_kernel::calibrated_log_probabilities(record(), decision_function(X, context));
}

Matrix<double> AutoKernelClassifier::predict_proba(const RawTable& X,
                                                   const Context& context) const {
  return transformed(predict_log_proba(X, context), [](double log) { return std::exp(log); });
}

}  // namespace dmx
