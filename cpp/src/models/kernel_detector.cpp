#include <algorithm>
#include <utility>

#include "dmx/models.hpp"

namespace dmx {

KernelDetector::KernelDetector(Record source) : KernelExpansion(std::move(source), kind) {
  record().require_shape<double>("offsets", 1, 1);
}

std::vector<int> KernelDetector::predict(const Table& X, const Context& context) const {
  const Matrix<double> scores = decision_function(X, context);
  std::vector<int> labels(scores.rows());
  std::transform(scores.data(), scores.data() + scores.rows(), labels.begin(),
                 [](double score) { return score >= 0 ? 1 : -1; });
  return labels;
}

}  // namespace dmx
