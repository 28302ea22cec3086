// Groups of options that several fits share. Python passes each as a tuple of its fields.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "casters.hpp"
#include "dmx/discriminant.hpp"
#include "dmx/search.hpp"
#include "dmx/svm.hpp"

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

inline SvmSolverOptions to_solver(py::handle source) {
  const auto [tol, max_iter, cache_size, shrinking] =
      source.cast<std::tuple<double, Index, double, bool>>();
  return {tol, max_iter, cache_size, shrinking};
}

}  // namespace dmx::python

namespace pybind11::detail {

template <>
struct type_caster<dmx::SearchGrid> : dmx::python::Argument<dmx::SearchGrid, dmx::python::to_grid> {
};

template <>
struct type_caster<dmx::FisherRule> : dmx::python::Argument<dmx::FisherRule, dmx::python::to_rule> {
};

template <>
struct type_caster<dmx::SvmSolverOptions>
    : dmx::python::Argument<dmx::SvmSolverOptions, dmx::python::to_solver> {};

}  // namespace pybind11::detail
