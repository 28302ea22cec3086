#include <algorithm>
#include <utility>

#include "dmx/models.hpp"
#include "models/expansion_values.hpp"

namespace dmx {

KernelClusterer::KernelClusterer(Record source) : KernelExpansion(std::move(source), kind) {}

std::vector<int> KernelClusterer::predict(const Table& X, const Context& context) const {
  const Job job(context);
  const ExpansionValues values_of(*this, X, 1, job);
  std::vector<int> labels(X.rows());
  const Blocks blocks{X.rows(), ceil_div(max_outputs_per_block, outputs())};
  for (Index block = 0; block < blocks.count(); ++block) {
    const Matrix<double> values = values_of(blocks[block]);
    for (Index i = 0; i < values.rows(); ++i) {
      const double* row = values.row(i);
      labels[blocks[block].first + i] =
          static_cast<int>(std::max_element(row, row + outputs()) - row);
    }
  }
  return labels;
}

}  // namespace dmx
