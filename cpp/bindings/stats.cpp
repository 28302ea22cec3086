#include "dmx/stats.hpp"

#include "dmx/blocks.hpp"
#include "fits.hpp"
#include "kinds.hpp"
#include "topics.hpp"

namespace dmx::python {

template <>
void read_options(Fields& in, stats::Options& to) {
  in("nan_policy", to.nan_policy);
  in("ddof", to.ddof);
  in("method", to.method);
}

template <>
void read_options(Fields& in, stats::SamplingOptions& to) {
  in("sample_size", to.sample_size);
  in("samples", to.samples);
  in("seed", to.seed);
  in("nan_policy", to.nan_policy);
}

namespace {

using stats::Moments;
using stats::NanPolicy;
using Options = Named<stats::Options>;

template <auto Statistic>
void define_statistic(py::module_& module, const char* name) {
  define(
      module, name,
      [](const Table& x, const Options& options, const Context& context) {
        return Array::of(Statistic(x, options, context));
      },
      "x", "options", "context");
}

Matrix<double> percentile(const Table& x, std::span<const double> q, const Options& options,
                          const Context& context) {
  return stats::percentile(x, q, options, context);
}

Matrix<double> fit_line(const Table& x, const Table& y, const Options& options,
                        const Context& context) {
  Matrix<double> lines(2, y.cols());
  Index j = 0;
  for (const stats::Line line : stats::fit_line(x, y, options, context)) {
    lines(0, j) = line.slope;
    lines(1, j++) = line.intercept;
  }
  return lines;
}

// A row for each column.
Matrix<double> table_of(const std::vector<stats::Description>& columns) {
  Matrix<double> table(std::ssize(columns), 9);
  double* to = table.data();
  for (const stats::Description& column : columns) {
    for (const double value :
         {static_cast<double>(column.count), static_cast<double>(column.missing), column.mean,
          column.deviation, column.min, column.lower_quartile, column.median, column.upper_quartile,
          column.max}) {
      *to++ = value;
    }
  }
  return table;
}

Matrix<double> describe(const Table& x, const Options& options, const Context& context) {
  return table_of(stats::describe(x, options, context));
}

Matrix<double> describe_blockwise(py::handle map_reduce, const Options& options,
                                  const Context& context) {
  return table_of(blocks::describe(to_map_reduce(map_reduce), options, context));
}

Matrix<double> sample_means(const Table& x, const Named<stats::SamplingOptions>& options,
                            const Context& context) {
  return stats::sample_means(x, options, context);
}

void bind_moments(py::module_& module) {
  define_kind<Moments>(module, "Moments", "stream")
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
  define(module, "sample_means", &sample_means, "x", "options", "context");
  define(module, "describe_blockwise", &describe_blockwise, "map_reduce", "options", "context");
  bind_moments(module);
}

}  // namespace dmx::python
