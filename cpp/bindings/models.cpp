#include "dmx/models.hpp"

#include <utility>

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

template <class Model, auto Method>
Array answer(const Model& model, const Table& X, const Context& context) {
  return Array::of((model.*Method)(X, context));
}

template <class Model, auto Method>
void define_answer(py::module_& module, const char* name) {
  define(module, name, &answer<Model, Method>, "model", "X", "context");
}

double inertia(const Prototypes& model, const Table& X, Weights weights, const Context& context) {
  return model.inertia(X, weights, context);
}

}  // namespace

void bind_models(py::module_& module) {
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
