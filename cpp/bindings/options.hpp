// An options struct comes from Python as a dict, whose keys are the names of its fields. The fields
// of a nested struct are keys of the same dict, and an enum is its number.
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "casters.hpp"

namespace dmx::python {

/// The entries of a dict, each to be taken once. An unknown or missing name raises `TypeError`.
class Fields {
 public:
  explicit Fields(py::handle dict);

  template <class T>
  void operator()(std::string_view name, T& field) {
    if constexpr (std::is_enum_v<T>) {
      field = T{take<std::underlying_type_t<T>>(name)};
    } else {
      field = take<T>(name);
    }
  }

  template <class T>
  T take(std::string_view name) {
    py::detail::make_caster<T> caster;
    if (!caster.load(remove(name), true)) reject(name, "has the wrong type");
    return py::detail::cast_op<T>(std::move(caster));
  }

  void require_all_taken() const;

 private:
  py::handle remove(std::string_view name);
  [[noreturn]] static void reject(std::string_view name, std::string_view problem);

  std::vector<std::pair<std::string_view, py::handle>> entries_;
};

/// Each topic specialises this for its structs, before it binds the functions that take them.
template <class Options>
void read_options(Fields& in, Options& to);

/// The type by which a bound function takes its options.
template <class Options>
struct Named : Options {};

template <class Options>
Named<Options> to_options(py::handle dict) {
  Fields in(dict);
  Named<Options> options{};
  read_options<Options>(in, options);
  in.require_all_taken();
  return options;
}

}  // namespace dmx::python

namespace pybind11::detail {

template <class Options>
struct type_caster<dmx::python::Named<Options>>
    : dmx::python::Argument<dmx::python::Named<Options>, dmx::python::to_options<Options>> {};

}  // namespace pybind11::detail
