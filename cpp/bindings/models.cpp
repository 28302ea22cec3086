#include "dmx/models.hpp"

#include <utility>

#include "dmx/curves.hpp"
#include "dmx/manifolds.hpp"
#include "dmx/novelty.hpp"
#include "dmx/prototypes.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

// The model views the arrays of the Python record, and keeps that alive.
template <class Model>
void define_model(py::module_& module, const char* name) {
  py::class_<Model>(module, name, py::module_local())
      .def(py::init([](Record& record) { return Model(std::move(record)); }), py::arg("record"),
           py::keep_alive<1, 2>());
}

template <class Model, auto Method, class Rows = Table>
Array answer(const Model& model, const Rows& X, const Context& context) {
  return Array::of((model.*Method)(X, context));
}

template <class Model, auto Method>
void define_answer(py::module_& module, const char* name) {
  define(module, name, &answer<Model, Method>, "model", "X", "context");
}

double inertia(const Prototypes& model, const Table& X, Weights weights, const Context& context) {
  return model.inertia(X, weights, context);
}

template <class Model, class Rows>
auto interval(const Model& model, const Rows& X, double level, const Context& context) {
  Interval sides = model.predict_interval(X, level, context);
  return std::pair(std::move(sides.lower), std::move(sides.upper));
}

template <class Model>
Array standard_errors(const Model& model) {
  return Array::of(model.standard_errors());
}

void bind_planes_and_curves(py::module_& module) {
  using Classifier = LinearClassifier;
  using Values = std::span<const double>;
  define_model<LinearRegressor>(module, "LinearRegressor");
  define_answer<LinearRegressor, &LinearRegressor::predict>(module, "linear_values");
  define(module, "linear_interval", &interval<LinearRegressor, Table>, "model", "X", "level",
         "context");
  define(module, "linear_errors", &standard_errors<LinearRegressor>, "model");
  define_model<Classifier>(module, "LinearClassifier");
  define_answer<Classifier, &Classifier::predict>(module, "linear_labels");
  define_answer<Classifier, &Classifier::decision_function>(module, "linear_scores");
  define_answer<Classifier, &Classifier::predict_proba>(module, "linear_probabilities");
  define_answer<Classifier, &Classifier::predict_log_proba>(module, "linear_log_probabilities");
  define_answer<Classifier, &Classifier::transform>(module, "linear_projections");
  define_model<Curve>(module, "Curve");
  define(module, "curve_values", &answer<Curve, &Curve::predict, Values>, "model", "x", "context");
  define(module, "curve_interval", &interval<Curve, Values>, "model", "x", "level", "context");
  define(module, "curve_errors", &standard_errors<Curve>, "model");
}

}  // namespace

void bind_models(py::module_& module) {
  bind_planes_and_curves(module);
  using Classifier = KernelClassifier;
  define_model<KernelRegressor>(module, "KernelRegressor");
  define_model<Classifier>(module, "KernelClassifier");
  define_model<KernelDetector>(module, "KernelDetector");
  define_answer<KernelRegressor, &KernelRegressor::predict>(module, "kernel_values");
  define_answer<Classifier, &Classifier::predict>(module, "kernel_labels");
  define_answer<Classifier, &Classifier::decision_function>(module, "kernel_scores");
  define_answer<Classifier, &Classifier::predict_proba>(module, "kernel_probabilities");
  define_answer<Classifier, &Classifier::predict_log_proba>(module, "kernel_log_probabilities");
  define_answer<Classifier, &Classifier::transform>(module, "kernel_projections");
  define_answer<Classifier, &Classifier::evaluate>(module, "kernel_pair_scores");
  define_answer<KernelDetector, &KernelDetector::decision_function>(module, "novelty_scores");
  define_answer<KernelDetector, &KernelDetector::predict>(module, "novelty_labels");
  define_model<KernelClusterer>(module, "KernelClusterer");
  define_answer<KernelClusterer, &KernelClusterer::predict>(module, "kernel_clusters");
  define_model<Prototypes>(module, "Prototypes");
  define_answer<Prototypes, &Prototypes::predict>(module, "nearest_labels");
  define_answer<Prototypes, &Prototypes::transform>(module, "point_distances");
  define(module, "inertia", &inertia, "model", "X", "weights", "context");
  define_model<Manifolds>(module, "Manifolds");
  define_answer<Manifolds, &Manifolds::predict>(module, "manifold_labels");
  define_answer<Manifolds, &Manifolds::transform>(module, "manifold_distances");
  using Detector = novelty::ZScoreDetector;
  define_model<Detector>(module, "ZScoreDetector");
  define_answer<Detector, &Detector::zscores>(module, "column_zscores");
  define_answer<Detector, &Detector::score_samples>(module, "zscore_scores");
  define_answer<Detector, &Detector::predict>(module, "zscore_labels");
}

}  // namespace dmx::python
