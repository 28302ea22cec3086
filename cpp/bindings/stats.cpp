#include "dmx/stats.hpp"

#include "options.hpp"
#include "summaries.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

using stats::Moments;
using stats::NanPolicy;

template <auto Statistic>
void define_statistic(py::module_& module, const char* name) {
  define(
      module, name,
      [](const Table& x, const StatsParts& options, const Context& context) {
        return Array::of(Statistic(x, options_of(options), context));
      },
      "x", "options", "context");
}

Matrix<double> percentile(const Table& x, Weights q, const StatsParts& options,
                          const Context& context) {
  return stats::percentile(x, q, options_of(options), context);
}

Matrix<double> fit_line(const Table& x, const Table& y, const StatsParts& options,
                        const Context& context) {
  Matrix<double> lines(2, y.cols());
  Index j = 0;
  for (const stats::Line line : stats::fit_line(x, y, options_of(options), context)) {
    lines(0, j) = line.slope;
    lines(1, j++) = line.intercept;
  }
  return lines;
}

Matrix<double> describe(const Table& x, const StatsParts& options, const Context& context) {
  return table_of(stats::describe(x, options_of(options), context));
}

Matrix<double> sample_means(const Table& x, Index sample_size, Index n_samples, std::uint64_t seed,
                            const StatsParts& options, const Context& context) {
  return stats::sample_means(x, {sample_size, n_samples, seed, options_of(options).nan_policy},
                             context);
}

void bind_moments(py::module_& module) {
  using Unlocked = py::call_guard<py::gil_scoped_release>;
  py::class_<Moments>(module, "Moments", py::module_local())
      .def(py::init([](int nan_policy) { return Moments(static_cast<NanPolicy>(nan_policy)); }))
      .def_static("of", [](const Record& record) { return Moments(record); })
      .def("copy", [](const Moments& moments) { return moments; })
      .def("update", &Moments::update, Unlocked())
      .def("merge", &Moments::merge, Unlocked())
      .def("count", &Moments::count)
      .def("mean", [](const Moments& moments) { return Array::of(moments.mean()); })
      .def("variance",
           [](const Moments& moments, double ddof) { return Array::of(moments.variance(ddof)); })
      .def("std", [](const Moments& moments,
                     double ddof) { return Array::of(moments.standard_deviation(ddof)); })
      .def("covariance", &Moments::covariance)
      .def("correlation", &Moments::correlation)
      .def("record", &Moments::record);
}

}  // namespace

void bind_stats(py::module_& module) {
  define_statistic<&stats::mean>(module, "mean");
  define_statistic<&stats::median>(module, "median");
  define_statistic<&stats::variance>(module, "variance");
  define_statistic<&stats::standard_deviation>(module, "std");
  define_statistic<&stats::iqr>(module, "iqr");
  define_statistic<&stats::coefficient_of_variation>(module, "coefficient_of_variation");
  define_statistic<&stats::standard_error>(module, "standard_error");
  define_statistic<&stats::mean_absolute_deviation>(module, "mean_absolute_deviation");
  define_statistic<&stats::median_absolute_deviation>(module, "median_absolute_deviation");
  define_statistic<&stats::zscore>(module, "zscore");
  define_statistic<&stats::covariance>(module, "covariance");
  define_statistic<&stats::correlation>(module, "correlation");
  define(module, "percentile", &percentile, "x", "q", "options", "context");
  define(module, "fit_line", &fit_line, "x", "y", "options", "context");
  define(module, "describe", &describe, "x", "options", "context");
  define(module, "sample_means", &sample_means, "x", "sample_size", "n_samples", "seed", "options",
         "context");
  bind_moments(module);
}

}  // namespace dmx::python
