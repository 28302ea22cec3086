#include "dmx/kernels.hpp"

#include <optional>

#include "topics.hpp"

namespace dmx::python {
namespace {

template <class T>
Matrix<T> gram_of(const Table& X, const std::optional<Table>& Y, const Kernel& kernel,
                  const Context& context) {
  return Y ? gram<T>(X, *Y, kernel, context) : gram<T>(X, kernel, context);
}

}  // namespace

void bind_kernels(py::module_& module) {
  module.def("kernel_kinds", &Kernel::kind_names);
  define(module, "gram", &gram_of<double>, "X", "Y", "kernel", "context");
  define(module, "gram_float32", &gram_of<float>, "X", "Y", "kernel", "context");
}

}  // namespace dmx::python
