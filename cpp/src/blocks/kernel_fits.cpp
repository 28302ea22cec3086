// Low-rank kernel fits. They take the direct route, which reads the blocks once for its sums.
#include <algorithm>
#include <cmath>
#include <optional>

#include "base/checks.hpp"
#include "blocks/questions.hpp"
#include "discriminant/nystroem_fisher.hpp"
#include "models/expansion_record.hpp"

namespace dmx::blocks {
namespace {

void add_basis(const Landmarks& landmarks, Record& question) {
  const Record terms = terms_record("", landmarks.space, landmarks.selection(), {}, {});
  question.arrays.insert(terms.arrays.begin(), terms.arrays.end());
}

// A triangle goes as its rows, end to end.
void add_root(const Landmarks& landmarks, Record& question) {
  std::vector<double> root;
  for (Index i = 0; i < landmarks.size(); ++i) {
    root.insert(root.end(), landmarks.whitening.row(i), landmarks.whitening.row(i) + i + 1);
  }
  question.set("root", Array::of(std::move(root)));
}

Landmarks basis_in(const Respondent& block) {
  const Record& question = block.question;
  const ConstView<double> rows = question.matrix<double>("basis");
  require(rows.cols == block.X.cols(), "the blocks have changed since the fit began");
  Landmarks landmarks{stored_space(question, Kernel::decode(question.matrix<double>("kernel"))),
                      rows,
                      sequence(rows.rows),
                      {}};
  if (!question.has("root")) return landmarks;
  question.require_shape<double>("root", rows.rows * (rows.rows + 1) / 2, 1);
  landmarks.whitening = Matrix<double>(rows.rows, rows.rows, 0.0);
  const double* root = question.vector<double>("root").data();
  for (Index i = 0; i < rows.rows; ++i)
    std::copy_n(root + i * (i + 1) / 2, i + 1, landmarks.whitening.row(i));
  return landmarks;
}

void add_classes(const Survey& survey, Record& question) {
  question.set("classes", Array::of(survey.classes.labels));
  question.set("class_weights", Array::of(survey.classes.weights));
  question.set("rows", Array::scalar(survey.rows));
}

FisherAnalysis analysis_in(const Respondent& block, const WeightedSubset& subset) {
  const Record& question = block.question;
  const auto labels = question.vector<int>("classes");
  Classes classes{{labels.begin(), labels.end()}, {}, values_in(question, "class_weights")};
  require_length("y", std::ssize(block.labels), block.X.rows());
  for (const Index row : subset.rows) {
    const auto found = std::ranges::lower_bound(labels, block.labels[row]);
    require(found != labels.end() && *found == block.labels[row],
            "the blocks have changed since the fit began");
    classes.of_row.push_back(static_cast<int>(found - labels.begin()));
  }
  return {subset, std::move(classes), question.scalar<Index>("rows"), {}};
}

// Chooses a basis, and holds the rows that it was chosen among.
class Chooser {
 public:
  Chooser(const Ask& ask, Survey& survey, const Job& job) : ask_(ask), survey_(survey), job_(job) {}

  Landmarks choose(const Kernel& kernel, SpaceOptions options, Index rank, std::uint64_t seed,
                   Index outputs) {
    require_nystroem_memory(std::min(rank, survey_.rows), {0, survey_.cols(), outputs}, job_);
    if (needs_absolute_deviations(kernel)) measure_deviations();
    const auto draw = [&](Index count, const Landmarks* known) -> std::optional<Training> {
      Record question = survey_.drawing("draw", count, seed);
      if (known != nullptr) {
        add_basis(*known, question);
        add_root(*known, question);
      }
      Drawn drawn = Drawn::in(ask_(question));
      if (drawn.size() == 0) return std::nullopt;
      if (known != nullptr) return beside(*known, drawn);
      const WeightedSubset subset{sequence(drawn.size()),
                                  count < survey_.rows ? drawn.stand_ins() : drawn.weights};
      rows_ = std::move(drawn.rows);
      positions_ = std::move(drawn.positions);
      return Training{rows_, subset,
                      choose_space(rows_, subset, kernel, options, job_, &survey_.moments)};
    };
    return choose_landmarks(draw, rank, survey_.rows, seed, job_);
  }

  /// In the order of the table, as `sort_landmarks` gives them.
  std::vector<Index> sorted(const Landmarks& landmarks, Matrix<double>& coefficients) const {
    return sort_landmarks(landmarks, coefficients, [&](Index row) { return positions_[row]; });
  }

  Record with_support(Record record, RowList terms) const {
    record.set("support", Array::of(pick(positions_, terms)));
    return record;
  }

 private:
  void measure_deviations() {
    Record question{.kind = "deviations"};
    question.set("means", Array::of(survey_.moments.mean));
    question.set("weight", Array::scalar(survey_.weight));
    survey_.moments.absolute_deviation = values_in(ask_(question), "sum_deviations");
  }

  Training beside(const Landmarks& known, const Drawn& drawn) {
    rows_ = stacked(pick_rows(rows_, known.rows), drawn.rows);
    positions_ = pick(positions_, known.rows);
    positions_.insert(positions_.end(), drawn.positions.begin(), drawn.positions.end());
    return {rows_, WeightedSubset::of(rows_.rows(), {}), known.space};
  }

  const Ask& ask_;
  Survey& survey_;
  const Job& job_;
  Matrix<double> rows_;
  std::vector<Index> positions_;
};

Index checked_rank(std::optional<Index> rank, const Kernel& kernel) {
  if (!rank) refuse("a kernel fit to blocks needs a rank, such as 1000");
  check_rank(*rank, kernel);
  require(!kernel.is(Kernel::Kind::precomputed),
          "a precomputed kernel needs all rows in one place: take a built-in one");
  return *rank;
}

FeatureSums ask_sums(const Ask& ask, const Landmarks& landmarks, Record question, const Job& job) {
  add_basis(landmarks, question);
  add_root(landmarks, question);
  const Record answer = ask(question);
  const Index m = landmarks.size();
  answer.require_shape<double>("sum_products", m * (m + 1) / 2, 1);
  FeatureSums sums{Symmetric<double>::zeros(m, job),
                   Matrix<double>(answer.matrix<double>("sum_cross")),
                   values_in(answer, "sum_totals")};
  const double* next = answer.vector<double>("sum_products").data();
  for (Index i = 0; i < m; next += m - i++) std::copy_n(next, m - i, &sums.products(i, i));
  return sums;
}

}  // namespace

Record answer_deviations(const Respondent& block) {
  const WeightedSubset subset = block.subset();
  block.question.require_shape<double>("means", block.X.cols(), 1);
  const auto means = block.question.vector<double>("means");
  const auto total = block.question.scalar<double>("weight");
  std::vector<double> sums(means.size());
  for (Index i = 0; i < subset.size(); ++i) {
    for_each_entry(block.X, subset.rows[i], [&](Index j, double value) {
      sums[j] += subset.weights[i] / total * std::abs(value - means[j]);
    });
  }
  Record answer = empty_answer();
  answer.set("sum_deviations", Array::of(std::move(sums)));
  return answer;
}

Record answer_draw(const Respondent& block) {
  const WeightedSubset subset = block.subset();
  Record answer = empty_answer();
  add_draw(block, subset,
           block.question.has("basis")
               ? weights_outside_span(basis_in(block), block.X, subset, block.job)
               : subset.weights,
           answer);
  return answer;
}

Record answer_features(const Respondent& block) {
  const WeightedSubset subset = block.subset();
  const Landmarks landmarks = basis_in(block);
  const Record& question = block.question;
  std::optional<FisherAnalysis> analysis;
  if (question.has("classes")) {
    analysis.emplace(analysis_in(block, subset));
  } else {
    question.require_shape<double>("shift", block.y.cols, 1);
  }
  FeatureSums sums = FeatureSums::of(
      landmarks, block.X, subset,
      analysis ? analysis->targets() : Targets::of(block.y, subset, values_in(question, "shift")),
      block.job);
  std::vector<double> products;
  for (Index i = 0; i < landmarks.size(); ++i) {
    products.insert(products.end(), &sums.products(i, i),
                    &sums.products(i, i) + landmarks.size() - i);
  }
  Record answer = empty_answer();
  answer.set("sum_products", Array::of(std::move(products)));
  answer.set("sum_cross", Array::of(std::move(sums.cross)));
  answer.set("sum_totals", Array::of(std::move(sums.totals)));
  return answer;
}

Record answer_left_out(const Respondent& block) {
  const Record& question = block.question;
  const WeightedSubset subset = block.subset();
  const FisherAnalysis analysis = analysis_in(block, subset);
  const Readout readout{Matrix<double>(question.matrix<double>("map")),
                        values_in(question, "shift"), question.scalar<double>("least_leverage")};
  const auto projection =
      analysis.find_projection(Matrix<double>(question.matrix<double>("misfit")));
  const LooProjections loo(analysis, block.X, basis_in(block), readout, projection, block.job);
  Record answer = empty_answer();
  if (question.has("score_weights")) {
    const FisherAnalysis::Scoring scoring{Matrix<double>(question.matrix<double>("score_weights")),
                                          values_in(question, "score_offsets")};
    answer.set("sum_hits", Array::of(loo.hits(scoring, block.job)));
  } else {
    answer.set("sum_spread", Array::of(loo.covariance(projection, block.job)));
  }
  return answer;
}

Fit<KernelRegressor, SolveSummary> fit_kernel_ridge(const Ask& ask,
                                                    const KernelRidgeOptions& options,
                                                    const Context& context) {
  const Job job(context);
  const Index rank = checked_rank(options.rank, options.kernel);
  checked_alphas(options.alpha, options.target_alphas, 0);
  Survey survey = Survey::of(ask, Side::targets, options.sample_weight, job);
  const Index targets = std::ssize(survey.target_means);
  const std::vector<double> alphas = checked_alphas(options.alpha, options.target_alphas, targets);
  Chooser chooser(ask, survey, job);
  const Landmarks landmarks = chooser.choose(
      options.kernel, {options.standardize, options.fit_intercept}, rank, options.seed, targets);
  const auto shift = options.fit_intercept ? survey.target_means : std::vector<double>(targets);
  Record question{.kind = "features"};
  question.set("shift", Array::of(shift));
  RidgeSolution solution = NystroemSystem(landmarks, ask_sums(ask, landmarks, question, job), shift,
                                          {options.fit_intercept}, job)
                               .solve(alphas, job);
  const std::vector<Index> terms = chooser.sorted(landmarks, solution.coefficients);
  const Record record =
      expansion_record(KernelRegressor::kind, landmarks.space, {landmarks.X, terms},
                       std::move(solution.coefficients), std::move(solution.offsets), job);
  return {KernelRegressor(chooser.with_support(record, terms)),
          {solution.error, solution.singular}};
}

Fit<KernelClassifier, FisherSummary> fit_kernel_fisher(const Ask& ask,
                                                       const KernelFisherOptions& options,
                                                       const Context& context) {
  const Job job(context);
  const Index rank = checked_rank(options.rank, options.kernel);
  require_non_negative("alpha", options.alpha);
  Survey survey = Survey::of(ask, Side::labels, options.sample_weight, job);
  const WeightedSubset none;
  const FisherAnalysis analysis(none, survey.classes, survey.rows, options.rule);
  const Index classes = survey.classes.size();
  Chooser chooser(ask, survey, job);
  const Landmarks landmarks =
      chooser.choose(options.kernel, {options.standardize, options.penalty == Penalty::rkhs}, rank,
                     options.seed, classes);
  Record question{.kind = "features"};
  add_classes(survey, question);
  NystroemFit fit = NystroemSystem(landmarks, ask_sums(ask, landmarks, question, job),
                                   std::vector<double>(classes), form_of(options.penalty), job)
                        .solve_with_loo(options.alpha, job);

  question.kind = "left_out";
  add_basis(landmarks, question);
  question.set("map", Array::of(std::move(fit.readout.map)));
  question.set("shift", Array::of(fit.readout.shift));
  question.set("least_leverage", Array::scalar(fit.readout.intercept_leverage));
  question.set("misfit", Array::of(residual_products_of(fit)));
  auto projection = analysis.find_projection(residual_products_of(fit));
  auto scoring = analysis.gaussian_scoring(
      projection, Matrix<double>(ask(question).matrix<double>("sum_spread")), job);
  question.set("score_weights", Array::of(scoring.weights));
  question.set("score_offsets", Array::of(scoring.offsets));
  const Matrix<double> hits(ask(question).matrix<double>("sum_hits"));

  const std::vector<Index> terms = chooser.sorted(landmarks, fit.solution.coefficients);
  auto [model, summary] = analysis.assemble(landmarks.space, {landmarks.X, terms}, fit.solution,
                                            std::move(projection), std::move(scoring), hits, job);
  return {KernelClassifier(chooser.with_support(model.record(), terms)), std::move(summary)};
}

}  // namespace dmx::blocks
