#include <tuple>

#include "dmx/build_info.hpp"
#include "dmx/checks.hpp"
#include "dmx/context.hpp"
#include "topics.hpp"

namespace dmx::python {

void bind_base(py::module_& module) {
  define(module, "build_info", [] {
    const BuildInfo info = build_info();
    return std::tuple(info.version, info.isa, info.compiler, info.eigen);
  });
  define(module, "default_threads", &default_threads);
  define(module, "default_memory_limit", &default_memory_limit);
  define(module, "check_table", &check_table, "X", "context");
}

}  // namespace dmx::python
