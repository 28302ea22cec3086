// Groups of options that several fits share. Python passes each as a tuple of its fields.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "casters.hpp"
#include "dmx/cluster.hpp"
#include "dmx/discriminant.hpp"
#include "dmx/kernel_ridge.hpp"
#include "dmx/search.hpp"
#include "dmx/stats.hpp"
#include "dmx/svm.hpp"

namespace dmx::python {

/// A fit's rank, if it has one, and its seed.
using RankParts = std::pair<std::optional<Index>, std::uint64_t>;

/// One alpha is for all targets.
inline std::vector<double> by_target(const std::vector<double>& alphas) {
  return alphas.size() == 1 ? std::vector<double>() : alphas;
}

inline KernelRidgeOptions kernel_ridge_options(Weights weights, const Kernel& kernel,
                                               bool standardize, const std::vector<double>& alphas,
                                               bool fit_intercept, const RankParts& rank) {
  return {kernel,      alphas.at(0), by_target(alphas), fit_intercept,
          standardize, weights,      rank.first,        rank.second};
}

inline KernelFisherOptions kernel_fisher_options(Weights weights, const Kernel& kernel,
                                                 bool standardize, double alpha,
                                                 std::uint8_t penalty, const FisherRule& rule,
                                                 const RankParts& rank) {
  return {kernel, alpha, Penalty{penalty}, rule, standardize, weights, rank.first, rank.second};
}

/// n_clusters, seeding, n_init, max_iter, refine and seed.
using PartitionSearch = std::tuple<Index, std::uint8_t, Index, Index, bool, std::uint64_t>;

/// The starts come stacked, with `n_init` of them.
inline KMeansOptions kmeans_options(Weights weights, bool standardize,
                                    const PartitionSearch& search,
                                    std::optional<ConstView<double>> stacked, double tol) {
  const auto [n_clusters, seeding, n_init, max_iter, refine, seed] = search;
  std::vector<ConstView<double>> starts;
  for (Index k = 0; stacked && k < n_init; ++k) {
    starts.push_back(stacked->middle_rows(k * (stacked->rows / n_init), stacked->rows / n_init));
  }
  return {n_clusters, Seeding{seeding}, n_init, std::move(starts), max_iter,
          tol,        refine,           seed,   standardize,       weights};
}

/// nan_policy, ddof and method.
using StatsParts = std::tuple<int, double, int>;

inline stats::Options options_of(const StatsParts& parts) {
  const auto [nan_policy, ddof, method] = parts;
  return {static_cast<stats::NanPolicy>(nan_policy), ddof,
          static_cast<stats::PercentileMethod>(method)};
}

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
