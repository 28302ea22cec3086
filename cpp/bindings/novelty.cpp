#include "dmx/novelty.hpp"

#include <optional>
#include <tuple>
#include <utility>

#include "topics.hpp"

namespace dmx::python {
namespace {

using novelty::Monitor;
using novelty::Times;
using novelty::Window;

Window to_window(py::handle source) {
  const auto [count, span, min_periods, robust] = source.cast<
      std::tuple<std::optional<Index>, std::optional<double>, std::optional<Index>, bool>>();
  return {count, span, min_periods, robust};
}

Times to_times(py::handle source) {
  if (source.is_none()) return {};
  const auto parts = source.cast<py::tuple>();
  return {to_span<double>(parts[0]), to_span<std::int64_t>(parts[1]), parts[2].cast<double>()};
}

}  // namespace
}  // namespace dmx::python

namespace pybind11::detail {

template <>
struct type_caster<dmx::novelty::Window>
    : dmx::python::Argument<dmx::novelty::Window, dmx::python::to_window> {};

template <>
struct type_caster<dmx::novelty::Times>
    : dmx::python::Argument<dmx::novelty::Times, dmx::python::to_times> {};

}  // namespace pybind11::detail

namespace dmx::python {
namespace {

auto update(Monitor& monitor, const Table& x, const Times& times, const Context& context) {
  Monitor::Scores scores = monitor.update(x, times, context);
  return std::pair(std::move(scores.z), std::move(scores.is_novel));
}

auto band(const Table& x, const Window& window, const Times& times, double threshold,
          const Context& context) {
  novelty::Band sides = novelty::rolling_band(x, window, times, threshold, context);
  return std::pair(std::move(sides.lower), std::move(sides.upper));
}

std::pair<double, bool> step(Monitor& monitor, double value, const Times& time) {
  const Monitor::Score score = monitor.step(value, time);
  return {score.z, score.is_novel};
}

Record fit_detector(const Table& X, Weights weights, double threshold, bool robust,
                    const Context& context) {
  return novelty::fit_zscore_detector(X, {threshold, robust}, weights, context).record();
}

}  // namespace

void bind_novelty(py::module_& module) {
  define(module, "rolling_mean", &novelty::rolling_mean, "x", "window", "times", "context");
  define(module, "rolling_std", &novelty::rolling_std, "x", "window", "times", "ddof", "context");
  define(module, "rolling_zscore", &novelty::rolling_zscore, "x", "window", "times", "context");
  define(module, "rolling_band", &band, "x", "window", "times", "threshold", "context");
  define(module, "fit_zscore_detector", &fit_detector, "X", "weights", "threshold", "robust",
         "context");
  py::class_<Monitor>(module, "Monitor", py::module_local())
      .def(py::init([](const Window& window, double threshold, std::optional<double> rate) {
        return Monitor({window, threshold, rate});
      }))
      .def_static("of", [](const Record& record) { return Monitor(record); })
      .def("update", &update, py::call_guard<py::gil_scoped_release>())
      .def("step", &step)
      .def("step_at", [](Monitor& monitor, double value,
                         double time) { return step(monitor, value, {.numbers = {&time, 1}}); })
      .def("rows_seen", &Monitor::rows_seen)
      .def("record", &Monitor::record);
}

}  // namespace dmx::python
