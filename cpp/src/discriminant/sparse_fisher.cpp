// The sparse greedy kernel Fisher discriminant, after Mika, Smola and Schoelkopf (2001). With F the
// centred kernel columns of the landmarks L, minimise |Y - F a|^2 + alpha a' K(L, L) a over the
// weighted rows, and grow L by forward selection. With all rows in L that is the exact
// discriminant.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "base/columns.hpp"
#include "discriminant/fisher_analysis.hpp"
#include "discriminant/forward_selection.hpp"
#include "dmx/discriminant.hpp"
#include "linalg/triangular.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr Index strip_rows = 4 * block_cols;
// Estimated memory beside the candidates' matrix, as counts of arrays of doubles.
constexpr Index factor_copies = 2;  // Of candidates x terms.
constexpr Index strip_copies = 3;   // Of candidates x `strip_rows`.
constexpr Index target_copies = 5;  // Of rows x classes.

// The kernel columns of some candidate rows, less their weighted means, a strip of rows at a time.
class CentredColumns {
 public:
  CentredColumns(const Training& training, std::vector<Index> landmarks, const Job& job)
      : training_(training), landmarks_(std::move(landmarks)) {
    std::vector<double> shares = training.subset.weights;
    scale(shares.data(), 1 / training.subset.total_weight(), training.size());
    means_ = kernel_product(training.space, selection(), training.rows(), column_view(shares), job);
  }

  Selection selection() const { return {training_.X, landmarks_}; }
  Blocks strips() const { return {training_.size(), strip_rows}; }
  double mean(Index term) const { return means_(term, 0); }

  /// A row for each term, and a column for each of `rows`.
  Matrix<double> strip(Range rows, const Job& job) const {
    Matrix<double> values =
        kernel_matrix(training_.space, selection(), training_.rows().part(rows), job);
    for (Index j = 0; j < values.rows(); ++j) {
      for (Index i = 0; i < rows.count; ++i) values(j, i) -= mean(j);
    }
    return values;
  }

 private:
  const Training& training_;
  std::vector<Index> landmarks_;
  Matrix<double> means_;
};

ChosenTerms choose_terms(const Training& training, const CentredColumns& candidates,
                         const Matrix<double>& targets, double alpha, Index count, const Job& job) {
  Symmetric<double> g = symmetric_gram(training.space, candidates.selection(), job);
  const Index size = g.size();
  for (Index j = 0; j < size; ++j) {
    if (g(j, j) < 0) refuse_indefinite_matrix();
    scale(&g(j, j), alpha, size - j);
  }
  Matrix<double> b(size, targets.cols(), 0.0);
  {
    Stage stage(job, "comparing candidate terms", static_cast<double>(training.size()));
    for (Index s = 0; s < candidates.strips().count(); ++s) {
      const Range rows = candidates.strips()[s];
      const Matrix<double> strip = candidates.strip(rows, job);
      Matrix<double> weighted(strip.view().transposed());
      for (Index i = 0; i < rows.count; ++i) {
        scale(weighted.row(i), training.subset.weights[rows.first + i], size);
      }
      g.update(strip.view().transposed(), weighted, Update::add, job);
      multiply<double>(weighted.view().transposed(),
                       targets.view().middle_rows(rows.first, rows.count), b, Update::add, job);
      stage.reach(static_cast<double>(rows.end()));
    }
  }
  require(std::isfinite(g.largest_diagonal()),
          "the kernel matrix overflows double precision: rescale the columns or the weights");
  return select_terms(g, std::move(b), count, job);
}

// With fixed landmarks, a row's leave-one-out residual is its residual over 1 less its leverage.
RidgeSolution regress(const Training& training, const CentredColumns& landmarks,
                      const ChosenTerms& chosen, const Matrix<double>& targets, const Job& job) {
  const std::vector<double> means = weighted_means(targets, training.subset.weights);
  RidgeSolution solution{chosen.coefficients, means, targets, targets};
  const Index outputs = targets.cols();
  for (Index j = 0; j < chosen.coefficients.rows(); ++j) {
    add_scaled(solution.offsets.data(), -landmarks.mean(j), chosen.coefficients.row(j), outputs);
  }
  const double total_weight = training.subset.total_weight();
  for (Index s = 0; s < landmarks.strips().count(); ++s) {
    const Range rows = landmarks.strips()[s];
    Matrix<double> strip = landmarks.strip(rows, job);
    const MatrixView<double> residuals =
        solution.residuals.view().middle_rows(rows.first, rows.count);
    multiply<double>(strip.view().transposed(), chosen.coefficients, residuals, Update::subtract,
                     job);
    solve_lower(chosen.factor, strip.view(), job);
    for (Index i = 0; i < rows.count; ++i) {
      double leverage = 1 / total_weight;
      for (Index j = 0; j < strip.rows(); ++j) {
        leverage += strip(j, i) * strip(j, i) / chosen.factor(j, j);
      }
      const double rest = std::max(1 - training.subset.weights[rows.first + i] * leverage, 1e-12);
      for (Index c = 0; c < outputs; ++c) {
        residuals(i, c) -= means[c];
        solution.loo_residuals(rows.first + i, c) = residuals(i, c) / rest;
      }
    }
  }
  return solution;
}

void require_selection_memory(Index candidates, Index terms, Index target_entries, const Job& job) {
  const Index entries = candidates * (factor_copies * terms + strip_copies * strip_rows) +
                        target_copies * target_entries;
  job.require_memory(
      Symmetric<double>::bytes(candidates) + sizeof(double) * static_cast<double>(entries),
      message("choosing ", terms, " terms among ", candidates, " rows"), "lower n_terms");
}

}  // namespace

Fit<KernelClassifier, FisherSummary> fit_sparse_kernel_fisher(
    const Table& X, Labels y, const SparseKernelFisherOptions& options, const Context& context) {
  const Job job(context);
  require_non_negative("alpha", options.alpha);
  require(options.n_terms >= 1, "n_terms is ", options.n_terms, ", but must be at least 1");
  require(options.max_candidates >= 1, "max_candidates is ", options.max_candidates,
          ", but must be at least 1");
  const Kernel kernel = definite_form(options.kernel, "Fisher analysis");
  const WeightedSubset subset = dense_subset(X, options.sample_weight, job);
  const FisherAnalysis analysis(subset, y, X.rows(), options.rule);
  const Training training{X, subset, choose_space(X, subset, kernel, {options.standardize}, job)};

  const Index count = std::min(options.n_terms, subset.size());
  const std::vector<Index> drawn =
      pick(subset.rows, stratified_draw(analysis.classes().members(),
                                        std::max(options.max_candidates, 4 * count), options.seed));
  require_selection_memory(std::ssize(drawn), count, subset.size() * analysis.classes().size(),
                           job);
  const Matrix<double> targets = analysis.targets().rows({0, subset.size()});
  const ChosenTerms chosen = choose_terms(training, CentredColumns(training, drawn, job), targets,
                                          options.alpha, count, job);

  const CentredColumns landmarks(training, pick(drawn, chosen.terms), job);
  RidgeSolution regression = regress(training, landmarks, chosen, targets, job);
  regression.alpha = options.alpha;
  return analysis.finish(training.space, landmarks.selection(), regression, job);
}

}  // namespace dmx
