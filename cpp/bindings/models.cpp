#include "dmx/models.hpp"

#include <utility>

#include "topics.hpp"

namespace dmx::python {
namespace {

template <class Model, auto Method>
Array answer(Record& record, const Table& X, const Context& context) {
  return Array::of((Model(std::move(record)).*Method)(X, context));
}

template <class Model, auto Method>
void define_answer(py::module_& module, const char* name) {
  define(module, name, &answer<Model, Method>, "record", "X", "context");
}

}  // namespace

void bind_models(py::module_& module) {
  using Classifier = KernelClassifier;
  define_answer<KernelRegressor, &KernelRegressor::predict>(module, "kernel_values");
  define_answer<Classifier, &Classifier::predict>(module, "kernel_labels");
  define_answer<Classifier, &Classifier::decision_function>(module, "kernel_scores");
  define_answer<Classifier, &Classifier::predict_proba>(module, "kernel_probabilities");
  define_answer<Classifier, &Classifier::predict_log_proba>(module, "kernel_log_probabilities");
  define_answer<Classifier, &Classifier::transform>(module, "kernel_projections");
  define_answer<Classifier, &Classifier::evaluate>(module, "kernel_pair_scores");
  define_answer<KernelDetector, &KernelDetector::decision_function>(module, "novelty_scores");
  define_answer<KernelDetector, &KernelDetector::predict>(module, "novelty_labels");
}

}  // namespace dmx::python
