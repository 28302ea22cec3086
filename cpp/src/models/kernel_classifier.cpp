#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "dmx/models.hpp"
#include "models/scores.hpp"

namespace dmx {

KernelClassifier::KernelClassifier(Record source) : KernelExpansion(std::move(source), kind) {
  const Record& arrays = record();
  const Index count = std::ssize(classes());
  const Index scores = count == 2 ? 1 : count;
  if (count < 2) arrays.reject("classes", "has fewer than two");
  const auto code = arrays.scalar<Index>("rule");
  if (code == static_cast<Index>(Rule::largest)) {
    arrays.require_shape<double>("offsets", scores, 1);
  } else if (code == static_cast<Index>(Rule::gaussian)) {
    arrays.require_shape<double>("score_weights", outputs(), scores);
    arrays.require_shape<double>("score_offsets", scores, 1);
    const auto components = arrays.scalar<Index>("n_components");
    if (components < 1 || components > outputs()) arrays.reject("n_components", "is out of range");
  } else {
    arrays.reject("rule", "is unknown to this release");
  }
}

Matrix<double> KernelClassifier::decision_function(const Table& X, const Context& context) const {
  Matrix<double> values = evaluate(X, context);
  if (rule() == Rule::largest) return values;
  return affine_scores(values, record().matrix<double>("score_weights"),
                       record().vector<double>("score_offsets"), Job(context));
}

std::vector<int> KernelClassifier::predict(const Table& X, const Context& context) const {
  return best_labels(decision_function(X, context), classes());
}

Matrix<double> KernelClassifier::predict_log_proba(const Table& X, const Context& context) const {
  require(rule() == Rule::gaussian, "this model gives no probabilities");
  return log_softmax(decision_function(X, context));
}

Matrix<double> KernelClassifier::predict_proba(const Table& X, const Context& context) const {
  Matrix<double> values = predict_log_proba(X, context);
  std::transform(values.data(), values.data() + values.size(), values.data(),
                 [](double log) { return std::exp(log); });
  return values;
}

Matrix<double> KernelClassifier::transform(const Table& X, const Context& context) const {
  require(rule() == Rule::gaussian, "only a Fisher discriminant has projections");
  const Matrix<double> projections = evaluate(X, context);
  return Matrix<double>(projections.view().middle_cols(0, record().scalar<Index>("n_components")));
}

}  // namespace dmx
