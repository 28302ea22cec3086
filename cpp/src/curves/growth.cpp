// Exponential curves, and power laws, which are exponential in log x. The log loss is linear
// regression of log y. The squared loss is nonlinear least squares by variable projection, with
// standard errors from the Jacobian at the optimum.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "curves/points.hpp"
#include "curves/variable_projection.hpp"
#include "dmx/curves.hpp"

namespace dmx {
namespace curves {
namespace {

using Family = Curve::Family;

// amplitude exp(level + rate t), and a regression whose uncertainty is that of level and rate times
// `sensitivity`.
struct Shape {
  double amplitude;
  double level;
  double rate;
  double sensitivity;
  Record record;
};

template <class Body>
void for_each_point(const Points& points, const Job& job, Body body) {
  parallel_for(job, Blocks{points.size(), 1 << 14}, Work(points.size(), 64), [&](Range some) {
    for (Index i = some.first; i < some.end(); ++i) body(i);
  });
}

Matrix<double> in_frame(const Points& points, const std::vector<double>& values,
                        const CurveFrame& frame, const Job& job) {
  Matrix<double> result(points.size(), 1);
  for_each_point(points, job, [&](Index i) { result(i, 0) = frame(values[i]); });
  return result;
}

Shape fit_log_linear(const Points& points, const CurveFrame& frame, std::span<const double> t,
                     const Job& job) {
  for (Index i = 0; i < points.size(); ++i) {
    require(points.y[i] > 0, "y is ", points.y[i], " at row ", points.given.row(i),
            ", which has no logarithm: use loss=\"squared\", or drop the row");
  }
  const CurveFrame ratio{
      Family::power, std::sqrt(std::ranges::min(points.y)) * std::sqrt(std::ranges::max(points.y)),
      1};
  const Matrix<double> logs = in_frame(points, points.y, ratio, job);
  const Solution line = points.regress(column_view(t), {}, {logs.data(), t.size()}, true, job);
  const std::vector<DoubleDouble> coefficients = coefficients_of(line, true);
  return {ratio.centre, coefficients[0].high, coefficients[1].high, 1,
          points.record(frame, line, true)};
}

Shape fit_nonlinear(const Points& points, const CurveFrame& frame, std::span<const double> t,
                    const Job& job) {
  const double largest = std::max(-std::ranges::min(points.y), std::ranges::max(points.y));
  const int exponent = std::max(-normalising_exponent(binary_exponent(largest)), -1000);
  const double unit = std::ldexp(1.0, -exponent);
  Matrix<double> scratch(2, points.size());
  const std::span scaled(scratch.row(0), t.size());
  const std::span weights(scratch.row(1), t.size());
  for_each_point(points, job, [&](Index i) {
    scaled[i] = points.y[i] * unit;
    weights[i] = points.given.weight(i);
  });
  const std::optional<Exponential> best = fit_by_variable_projection({t, scaled, weights}, job);
  if (!best) {
    refuse(
        "no such curve fits y best: it only gets better as it narrows to a spike at one end of x. "
        "Look for an outlier there, or fit a polynomial");
  }
  const double amplitude = std::ldexp(best->amplitude, exponent);
  Matrix<double> jacobian(2, points.size());
  const std::span residuals = scaled;
  for_each_point(points, job, [&](Index i) {
    jacobian(0, i) = std::exp(best->rate * (t[i] - best->top));
    jacobian(1, i) = jacobian(0, i) * t[i];
    residuals[i] = points.y[i] - amplitude * jacobian(0, i);
  });
  const Solution linearised =
      points.regress(jacobian.view().transposed(), {}, residuals, false, job);
  return {amplitude, -best->rate * best->top, best->rate, amplitude,
          points.record(frame, linearised, false)};
}

Curve fit_growth(Family family, std::span<const double> x, std::span<const double> y,
                 const GrowthOptions& options, const Job& job) {
  const bool power = family == Family::power;
  const Points points = Points::of(x, y, options.sample_weight, job);
  for (Index i = 0; power && i < points.size(); ++i) {
    require(points.x[i] > 0, "x is ", points.x[i], " at row ", points.given.row(i),
            ", which has no logarithm: a power law needs positive x, so shift it or drop the row");
  }
  require(points.lowest < points.highest, "x has 1 distinct value, but this curve needs 2");
  const CurveFrame frame = points.frame(family);
  const Matrix<double> places = in_frame(points, points.x, frame, job);
  const std::span t(places.data(), places.size());
  Shape shape = options.loss == CurveLoss::log ? fit_log_linear(points, frame, t, job)
                                               : fit_nonlinear(points, frame, t, job);

  const auto value_at = [&](double at) {
    return shape.amplitude * std::exp(shape.level + shape.rate * frame(at));
  };
  const double base = power ? 1 : 0;
  const double factor = shape.amplitude == 0 ? 0 : value_at(base);
  const double growth = shape.rate / frame.scale;
  const double per_level = factor / shape.sensitivity;
  const bool far = !power || std::abs(shape.rate * frame(base)) > 30;
  const double origin = far && points.origin() != 0 ? points.origin() : base;
  Record& record = shape.record;
  record.set("loss", Array::scalar(static_cast<Index>(options.loss)));
  record.set("amplitude", Array::scalar(shape.amplitude));
  record.set("coefficients", Array::of(std::vector{shape.level, shape.rate}));
  record.set("parameters", Array::of(std::vector{factor, growth}));
  record.set("parameter_terms",
             Array::of(Matrix<double>{{per_level, per_level * frame(base)},
                                      {0, 1 / frame.scale / shape.sensitivity}}));
  record.set("origin", Array::scalar(origin));
  record.set("local_parameters", Array::of(std::vector{value_at(origin), growth}));
  return Curve(std::move(record));
}

}  // namespace
}  // namespace curves

Curve fit_exponential(std::span<const double> x, std::span<const double> y,
                      const GrowthOptions& options, const Context& context) {
  return curves::fit_growth(Curve::Family::exponential, x, y, options, Job(context));
}

Curve fit_power(std::span<const double> x, std::span<const double> y, const GrowthOptions& options,
                const Context& context) {
  return curves::fit_growth(Curve::Family::power, x, y, options, Job(context));
}

}  // namespace dmx
