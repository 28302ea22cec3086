#include "dmx/svm.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "options.hpp"
#include "summaries.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

// The model to start from, if there is one.
template <class Model>
class Earlier {
 public:
  explicit Earlier(std::optional<Record>& record) {
    if (record) model_.emplace(std::move(*record));
  }
  const Model* get() const { return model_ ? &*model_ : nullptr; }

 private:
  std::optional<Model> model_;
};

Record svc(const Table& X, Labels y, Weights weights, const Kernel& kernel, bool standardize,
           std::uint8_t default_gamma, const SvmSolverOptions& solver, std::optional<Record> start,
           double C, const std::map<int, double>& class_weight, bool probability,
           std::uint64_t seed, bool break_ties, const Context& context) {
  const Earlier<KernelClassifier> earlier(start);
  return record_of(fit_svc(X, y,
                           {kernel, C, class_weight, probability, seed, break_ties, standardize,
                            DefaultGamma{default_gamma}, solver, weights, earlier.get()},
                           context));
}

Record max_margin(const Table& X, Labels y, Weights weights, const Kernel& kernel, bool standardize,
                  const SvmSolverOptions& solver, bool break_ties, const Context& context) {
  return record_of(
      fit_max_margin(X, y, {kernel, break_ties, standardize, solver, weights}, context));
}

Record svr(const Table& X, Weights y, Weights weights, const Kernel& kernel, bool standardize,
           std::uint8_t default_gamma, const SvmSolverOptions& solver, std::optional<Record> start,
           double C, double epsilon, const Context& context) {
  const Earlier<KernelRegressor> earlier(start);
  return record_of(fit_svr(X, y,
                           {kernel, C, epsilon, standardize, DefaultGamma{default_gamma}, solver,
                            weights, earlier.get()},
                           context));
}

Record one_class(const Table& X, Weights weights, const Kernel& kernel, bool standardize,
                 std::uint8_t default_gamma, const SvmSolverOptions& solver,
                 std::optional<Record> start, double nu, const Context& context) {
  const Earlier<KernelDetector> earlier(start);
  return record_of(fit_one_class_svm(
      X, {kernel, nu, standardize, DefaultGamma{default_gamma}, solver, weights, earlier.get()},
      context));
}

py::handle not_separable;  // The module owns it.

// Python knows the names of the classes, so it gets their codes and words the message itself.
void translate(std::exception_ptr error) {
  try {
    std::rethrow_exception(std::move(error));
  } catch (const NotSeparable& overlap) {
    py::set_error(not_separable, py::make_tuple(overlap.first_label, overlap.second_label));
  }
}

}  // namespace

void bind_svm(py::module_& module) {
  not_separable = py::exception<NotSeparable>(module, "NotSeparable", PyExc_ValueError);
  py::register_local_exception_translator(&translate);
  define(module, "fit_svc", &svc, "X", "y", "weights", "kernel", "standardize", "default_gamma",
         "solver", "start", "C", "class_weight", "probability", "seed", "break_ties", "context");
  define(module, "fit_max_margin", &max_margin, "X", "y", "weights", "kernel", "standardize",
         "solver", "break_ties", "context");
  define(module, "fit_svr", &svr, "X", "y", "weights", "kernel", "standardize", "default_gamma",
         "solver", "start", "C", "epsilon", "context");
  define(module, "fit_one_class_svm", &one_class, "X", "weights", "kernel", "standardize",
         "default_gamma", "solver", "start", "nu", "context");
}

}  // namespace dmx::python
