#include "options.hpp"

#include <algorithm>
#include <string>

namespace dmx::python {

// The names are views of the dict's keys. Looking each up in the dict would make a Python string.
Fields::Fields(py::handle dict) {
  if (!py::isinstance<py::dict>(dict)) throw py::type_error("the options must be a dict");
  const auto items = py::reinterpret_borrow<py::dict>(dict);
  entries_.reserve(items.size());
  for (const auto [key, value] : items) {
    py::ssize_t size = 0;
    const char* name = PyUnicode_AsUTF8AndSize(key.ptr(), &size);
    if (name == nullptr) throw py::error_already_set();
    entries_.emplace_back(std::string_view(name, size), value);
  }
}

py::handle Fields::remove(std::string_view name) {
  const auto found = std::find_if(entries_.begin(), entries_.end(),
                                  [name](const auto& entry) { return entry.first == name; });
  if (found == entries_.end()) reject(name, "is missing");
  const py::handle value = found->second;
  entries_.erase(found);
  return value;
}

void Fields::require_all_taken() const {
  if (!entries_.empty()) reject(entries_.front().first, "is unknown");
}

void Fields::reject(std::string_view name, std::string_view problem) {
  throw py::type_error("the option '" + std::string(name) + "' " + std::string(problem));
}

}  // namespace dmx::python
