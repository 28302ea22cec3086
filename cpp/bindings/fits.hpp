// Binds a fit. It goes to Python as one record: its model's arrays, and its summary's beside them.
#pragma once

#include "dmx/blocks.hpp"
#include "options.hpp"

namespace dmx::python {

/// Each topic specialises this for its summaries. The names that it sets are stored in model files.
template <class Summary>
void add_summary(Record& record, const Summary& summary);

template <class Result>
Record record_of(const Result& fit) {
  if constexpr (requires { fit.summary; }) {
    Record record = fit.model.record();
    add_summary(record, fit.summary);
    return record;
  } else {
    return fit.record();
  }
}

/// As `name(X, y, options, context)`.
template <class Result, class Rows, class Targets, class Options>
void define_fit(py::module_& module, const char* name,
                Result (*fit)(Rows, Targets, const Options&, const Context&)) {
  const auto call = [fit](Rows X, Targets y, const Named<Options>& options,
                          const Context& context) {
    return record_of(fit(X, y, options, context));
  };
  define(module, name, call, "X", "y", "options", "context");
}

/// As `name(X, options, context)`.
template <class Result, class Options>
void define_fit(py::module_& module, const char* name,
                Result (*fit)(const Table&, const Options&, const Context&)) {
  const auto call = [fit](const Table& X, const Named<Options>& options, const Context& context) {
    return record_of(fit(X, options, context));
  };
  define(module, name, call, "X", "options", "context");
}

using blocks::MapReduce;

/// Calls a Python function, which must outlive it.
MapReduce to_map_reduce(py::handle function);

/// As `name(map_reduce, options, context)`.
template <class Result, class Options>
void define_blockwise_fit(py::module_& module, const char* name,
                          Result (*fit)(const MapReduce&, const Options&, const Context&)) {
  const auto call = [fit](py::handle map_reduce, const Named<Options>& options,
                          const Context& context) {
    return record_of(fit(to_map_reduce(map_reduce), options, context));
  };
  define(module, name, call, "map_reduce", "options", "context");
}

}  // namespace dmx::python
