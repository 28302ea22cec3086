// Groups of options that several fits share. Python passes each as a tuple of its fields.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "casters.hpp"
#include "dmx/discriminant.hpp"
#include "dmx/search.hpp"

namespace dmx::python {

inline SearchGrid to_grid(py::handle source) {
  using Values = std::vector<double>;
  const auto [kernels, gammas, alphas, max_rows, seed] =
      source.cast<std::tuple<py::list, Values, Values, Index, std::uint64_t>>();
  SearchGrid grid{.gammas = gammas, .alphas = alphas, .max_rows = max_rows, .seed = seed};
  for (const py::handle kernel : kernels) grid.kernels.push_back(to_kernel(kernel));
  return grid;
}

inline FisherRule to_rule(py::handle source) {
  const auto [priors, uniform_priors, n_components] =
      source.cast<std::tuple<std::vector<double>, bool, std::optional<Index>>>();
  return {priors, uniform_priors, n_components};
}

}  // namespace dmx::python

namespace pybind11::detail {

template <>
struct type_caster<dmx::SearchGrid> : dmx::python::Argument<dmx::SearchGrid, dmx::python::to_grid> {
};

template <>
struct type_caster<dmx::FisherRule> : dmx::python::Argument<dmx::FisherRule, dmx::python::to_rule> {
};

}  // namespace pybind11::detail
