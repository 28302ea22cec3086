#include <utility>

#include "base/checks.hpp"
#include "dmx/discriminant.hpp"
#include "kernels/ridge_system.hpp"
#include "models/expansion_record.hpp"

namespace dmx {
namespace {

// Two classes need only the second's column.
Matrix<double> signed_targets(const Classes& classes) {
  const Index skipped = classes.size() == 2 ? 1 : 0;
  Matrix<double> targets(std::ssize(classes.of_row), classes.size() - skipped, -1.0);
  for (Index i = 0; i < targets.rows(); ++i) {
    if (classes.of_row[i] >= skipped) targets(i, classes.of_row[i] - skipped) = 1;
  }
  return targets;
}

}  // namespace

Fit<KernelClassifier, SolveSummary> fit_least_squares_discriminator(
    const Table& X, Labels y, const LeastSquaresDiscriminatorOptions& options,
    const Context& context) {
  const Job job(context);
  require_non_negative("alpha", options.alpha);
  require_definite(options.kernel, "the least-squares discriminator");
  const Sample sample = dense_sample(X, options.sample_weight, job);
  const Classes classes = Classes::of(y, X.rows(), sample);
  const SpaceOptions preparation{options.standardize, options.fit_intercept};
  const Training training{X, sample, choose_space(X, sample, options.kernel, preparation, job)};
  require_ridge_memory(training, classes.size(), job);

  RidgeSolution solution =
      solve_ridge(training, signed_targets(classes), options.alpha, {options.fit_intercept}, job);
  Record record =
      expansion_record(KernelClassifier::kind, training.space, training.rows(),
                       std::move(solution.coefficients), std::move(solution.offsets), job);
  set_classes(record, classes.labels, KernelClassifier::Rule::largest);
  return {KernelClassifier(std::move(record)), {solution.error, solution.singular}};
}

}  // namespace dmx
