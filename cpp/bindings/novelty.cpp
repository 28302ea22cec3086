#include "dmx/novelty.hpp"

#include <utility>

#include "kinds.hpp"
#include "options.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

using novelty::Monitor;
using novelty::Times;
using novelty::Window;

Times to_times(py::handle source) {
  if (source.is_none()) return {};
  const auto parts = source.cast<py::tuple>();
  return {to_span<double>(parts[0]), to_span<std::int64_t>(parts[1]), parts[2].cast<double>()};
}

}  // namespace
}  // namespace dmx::python

namespace pybind11::detail {

template <>
struct type_caster<dmx::novelty::Times>
    : dmx::python::Argument<dmx::novelty::Times, dmx::python::to_times> {};

}  // namespace pybind11::detail

namespace dmx::python {

template <>
void read_options(Fields& in, Window& to) {
  in("count", to.count);
  in("span", to.span);
  in("min_periods", to.min_periods);
  in("robust", to.robust);
}

template <>
void read_options(Fields& in, novelty::MonitorOptions& to) {
  read_options(in, to.window);
  in("threshold", to.threshold);
  in("false_alarm_rate", to.false_alarm_rate);
}

template <>
void read_options(Fields& in, novelty::DetectorOptions& to) {
  in("threshold", to.threshold);
  in("robust", to.robust);
}

namespace {

template <auto Statistic>
Matrix<double> rolling(const Table& x, const Named<Window>& window, const Times& times,
                       const Context& context) {
  return Statistic(x, window, times, context);
}

Matrix<double> rolling_std(const Table& x, const Named<Window>& window, const Times& times,
                           double ddof, const Context& context) {
  return novelty::rolling_std(x, window, times, ddof, context);
}

auto update(Monitor& monitor, const Table& x, const Times& times, const Context& context) {
  Monitor::Scores scores = monitor.update(x, times, context);
  return std::pair(std::move(scores.z), std::move(scores.is_novel));
}

auto band(const Table& x, const Named<Window>& window, const Times& times, double threshold,
          const Context& context) {
  novelty::Band sides = novelty::rolling_band(x, window, times, threshold, context);
  return std::pair(std::move(sides.lower), std::move(sides.upper));
}

std::pair<double, bool> step(Monitor& monitor, double value, const Times& time) {
  const Monitor::Score score = monitor.step(value, time);
  return {score.z, score.is_novel};
}

Record fit_detector(const Table& X, const Named<novelty::DetectorOptions>& options, Weights weights,
                    const Context& context) {
  return novelty::fit_zscore_detector(X, options, weights, context).record();
}

}  // namespace

void bind_novelty(py::module_& module) {
  define(module, "rolling_mean", &rolling<&novelty::rolling_mean>, "x", "window", "times",
         "context");
  define(module, "rolling_std", &rolling_std, "x", "window", "times", "ddof", "context");
  define(module, "rolling_zscore", &rolling<&novelty::rolling_zscore>, "x", "window", "times",
         "context");
  define(module, "rolling_band", &band, "x", "window", "times", "threshold", "context");
  define(module, "fit_zscore_detector", &fit_detector, "X", "options", "weights", "context");
  define_kind<Monitor>(module, "NoveltyMonitor", "stream")
      .def(py::init([](const Named<novelty::MonitorOptions>& options) { return Monitor(options); }))
      .def_static("of", [](const Record& record) { return Monitor(record); })
      .def("update", &update, Unlocked())
      .def("step", &step)
      .def("step_at", [](Monitor& monitor, double value,
                         double time) { return step(monitor, value, {.numbers = {&time, 1}}); })
      .def("rows_seen", &Monitor::rows_seen)
      .def("record", &Monitor::record);
}

}  // namespace dmx::python
