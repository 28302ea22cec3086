// The register of record kinds, from which Python derives what it knows of each.
#pragma once

#include "casters.hpp"

namespace dmx::python {

/// Enters a class in `_core.kinds`. `role` is scikit-learn's estimator type, or "stream" for the
/// state of the Python class of this name. `version` is the newest format that the class reads.
template <class Model>
py::class_<Model> define_kind(py::module_& module, const char* name, const char* role,
                              int version = 1) {
  py::class_<Model> bound(module, name, py::module_local());
  bound.attr("role") = role;
  bound.attr("version") = version;
  module.attr("kinds")[py::cast(Model::kind)] = bound;
  return bound;
}

}  // namespace dmx::python
