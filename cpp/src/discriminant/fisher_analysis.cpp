#include "discriminant/fisher_analysis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "discriminant/priors.hpp"
#include "linalg/eigenproblem.hpp"
#include "linalg/ldlt.hpp"
#include "linalg/vector.hpp"
#include "models/expansion_record.hpp"
#include "models/scores.hpp"

namespace dmx {

FisherAnalysis::FisherAnalysis(const Sample& sample, Labels y, Index table_rows,
                               const FisherRule& rule)
    : sample_(sample),
      classes_(Classes::of(y, table_rows, sample)),
      total_weight_(sample.total_weight()),
      priors_(choose_priors(rule, classes_.weights)),
      components_(rule.n_components.value_or(classes_.size() - 1)) {
  require(components_ >= 1 && components_ < classes_.size(), "n_components is ", components_,
          ", but must be from 1 to ", classes_.size() - 1, ", one fewer than the classes");
}

Matrix<double> FisherAnalysis::targets(bool scaled) const {
  Matrix<double> targets(sample_.size(), classes_.size(), 0.0);
  for (Index i = 0; i < targets.rows(); ++i) {
    const int c = classes_.of_row[i];
    targets(i, c) = scaled ? 1 / std::sqrt(classes_.weights[c]) : 1;
  }
  return targets;
}

// Y' W (Y - F) has the same eigenvectors, and keeps its digits when the fit is close. The constant
// is one of them, with eigenvalue 0; adding 2 along it moves it behind all others.
auto FisherAnalysis::find_projection(const Matrix<double>& residuals) const -> Projection {
  const Index count = classes_.size();
  const std::vector<double>& weights = classes_.weights;
  Matrix<double> misfit(count, count, 0.0);
  for (Index i = 0; i < residuals.rows(); ++i) {
    const int c = classes_.of_row[i];
    add_scaled(misfit.row(c), sample_.weights[i] / std::sqrt(weights[c]), residuals.row(i), count);
  }
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b <= a; ++b) {
      const double constant = std::sqrt(weights[a] / total_weight_ * weights[b] / total_weight_);
      misfit(a, b) = (misfit(a, b) + misfit(b, a)) / 2 + 2 * constant;
    }
  }
  const Eigensystem system = symmetric_eigensystem(misfit);

  Projection projection{Matrix<double>(count, count - 1), Matrix<double>(count, count - 1), {}};
  for (Index k = 0; k < count - 1; ++k) {
    const double within = std::clamp(system.values[k], 1e-15, 1.0);
    const double between = 1 - within;
    // This length gives a penalised variance of 1 within the classes. The sign puts the last class
    // above the first.
    double length = between > 1e-13 ? std::sqrt(total_weight_ / (between * within)) : 0;
    const auto level = [&](Index c) { return system.vectors(c, k) / std::sqrt(weights[c]); };
    if (level(count - 1) < level(0)) length = -length;
    for (Index c = 0; c < count; ++c) {
      projection.directions(c, k) = length * system.vectors(c, k);
      projection.class_means(c, k) = length * between * level(c);
    }
    projection.separations.push_back(between);
  }
  return projection;
}

// A fit without a row is centred on the other rows, whose mean target leans away from that row's.
Matrix<double> FisherAnalysis::project_left_out(const Matrix<double>& loo_residuals,
                                                const Projection& projection,
                                                const Job& job) const {
  Matrix<double> fitted = targets();
  for (Index i = 0; i < fitted.rows(); ++i) {
    const double others = total_weight_ - sample_.weights[i];
    scale(fitted.row(i), total_weight_ / others, fitted.cols());
    add_scaled(fitted.row(i), -1.0, loo_residuals.row(i), fitted.cols());
    require(std::isfinite(dot(fitted.row(i), fitted.row(i), fitted.cols())), "row ",
            sample_.rows[i], " outweighs all others so far that it cannot be left out");
  }
  return product(fitted, projection.directions, job);
}

Matrix<double> FisherAnalysis::spread_about_means(Matrix<double> points,
                                                  const Matrix<double>& class_means,
                                                  const Job& job) const {
  const Index size = points.cols();
  for (Index i = 0; i < points.rows(); ++i) {
    add_scaled(points.row(i), -1.0, class_means.row(classes_.of_row[i]), size);
    scale(points.row(i), std::sqrt(sample_.weights[i] / total_weight_), size);
  }
  Matrix<double> spread = product(points.view().transposed(), points, job);

  // Few rows a class cannot show the correlations, and classes far apart may show no spread at all.
  const double trust = 1 - static_cast<double>(size) / static_cast<double>(points.rows());
  for (Index k = 0; k < size; ++k) {
    const double variance = spread(k, k);
    scale(spread.row(k), trust, size);
    double farthest = 0;
    for (Index c = 0; c <= size; ++c) farthest = std::max(farthest, std::abs(class_means(c, k)));
    spread(k, k) = farthest > 0 ? variance + 1e-12 * farthest * farthest : 1;
  }
  return spread;
}

// The log density of each class, up to what all share, plus its log prior.
auto FisherAnalysis::normal_scoring(const Matrix<double>& class_means, const Matrix<double>& spread,
                                    const Job& job) const -> Scoring {
  const Index size = spread.rows();
  const auto factors = Ldlt<double>::factor(Symmetric<double>::upper_of(spread), job);
  require(factors.has_value(),
          "the projections overflow double precision: rescale the columns or the weights");
  Scoring scoring{Matrix<double>(class_means.view().transposed()), {}};
  factors->solve(scoring.weights, job);
  for (Index c = 0; c < classes_.size(); ++c) {
    double length = 0;
    for (Index k = 0; k < size; ++k) length += scoring.weights(k, c) * class_means(c, k);
    scoring.offsets.push_back(std::log(priors_[c]) - length / 2);
  }
  if (classes_.size() > 2) return scoring;
  return {{{scoring.weights(0, 1) - scoring.weights(0, 0)}},
          {scoring.offsets[1] - scoring.offsets[0]}};
}

Fit<KernelClassifier, FisherSummary> FisherAnalysis::finish(const KernelSpace& space,
                                                            const Selection& basis,
                                                            const RidgeSolution& regression,
                                                            const Job& job) const {
  Projection projection = find_projection(regression.residuals);
  const Matrix<double> left_out = project_left_out(regression.loo_residuals, projection, job);
  Scoring scoring = normal_scoring(projection.class_means,
                                   spread_about_means(left_out, projection.class_means, job), job);
  const std::vector<int> guesses =
      best_labels(affine_scores(left_out, scoring.weights, scoring.offsets, job), classes_.labels);
  std::vector<int> labels(sample_.size());
  std::ranges::transform(classes_.of_row, labels.begin(),
                         [&](int c) { return classes_.labels[c]; });

  const Matrix<double> offsets =
      product(column_view(regression.offsets).transposed(), projection.directions, job);
  Record record = expansion_record(KernelClassifier::kind, space, basis,
                                   product(regression.coefficients, projection.directions, job),
                                   {offsets.data(), offsets.data() + offsets.size()}, job);
  set_classes(record, classes_.labels, KernelClassifier::Rule::gaussian);
  record.set("score_weights", Array::of(std::move(scoring.weights)));
  record.set("score_offsets", Array::of(std::move(scoring.offsets)));
  record.set("class_means", Array::of(std::move(projection.class_means)));
  record.set("n_components", Array::scalar(components_));
  return {KernelClassifier(std::move(record)),
          {regression.alpha, priors_, std::move(projection.separations),
           hit_rates(labels, guesses, {.sample_weight = sample_.weights})}};
}

}  // namespace dmx
