#include "dmx/metrics.hpp"

#include <tuple>

#include "topics.hpp"

namespace dmx::python {

void bind_metrics(py::module_& module) {
  define(
      module, "hit_rates",
      [](Labels y_true, Labels y_pred, Weights sample_weight, Weights class_weight) {
        const HitRates rates = hit_rates(y_true, y_pred, {sample_weight, class_weight});
        return std::tuple(rates.total, rates.classes, rates.by_class, rates.mean);
      },
      "y_true", "y_pred", "sample_weight", "class_weight");
}

}  // namespace dmx::python
