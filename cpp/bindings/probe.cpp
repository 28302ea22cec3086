// The module that says which level to load. It runs on any CPU of its architecture.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "cpu_levels.hpp"

PYBIND11_MODULE(_cpu, module) {
  module.def("supported_levels", &dmx::supported_levels);
}
