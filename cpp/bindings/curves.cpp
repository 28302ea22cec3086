#include "dmx/curves.hpp"

#include "fits.hpp"
#include "topics.hpp"

namespace dmx::python {

template <>
void read_options(Fields& in, PolynomialOptions& to) {
  in("degree", to.degree);
  in("fit_intercept", to.fit_intercept);
  in("sample_weight", to.sample_weight);
}

template <>
void read_options(Fields& in, GrowthOptions& to) {
  in("loss", to.loss);
  in("sample_weight", to.sample_weight);
}

void bind_curves(py::module_& module) {
  define_fit(module, "fit_polynomial", &fit_polynomial);
  define_fit(module, "fit_exponential", &fit_exponential);
  define_fit(module, "fit_power", &fit_power);
}

}  // namespace dmx::python
