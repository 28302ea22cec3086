// C-support vector classification (Cortes and Vapnik, 1995), one-vs-one for more than two classes.
// With y = 1 or -1, each binary SVM solves
//
//   minimise  |w|^2 / 2 + C sum of weight max(0, 1 - y f(x))
//
// through the dual of problem.hpp, with the targets y and 0 <= y beta <= C weight. An infinite C
// gives the hard margin (Boser, Guyon and Vapnik, 1992). With nu, each finds its own C: see nu.hpp.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/checks.hpp"
#include "kernel_solvers/training.hpp"
#include "models/expansion_record.hpp"
#include "models/one_vs_one.hpp"
#include "svm/binary_svm.hpp"
#include "svm/class_weights.hpp"
#include "svm/nu.hpp"
#include "svm/platt_scaling.hpp"
#include "svm/routes.hpp"

namespace dmx {
namespace {

using namespace svm;

// The kernel cache is divided among at most so many binary SVMs. More run at once only if their
// whole kernel matrices fit in it.
constexpr Index max_cache_shares = 4;

// The weights that multiply C, for each row of the table.
std::vector<double> class_weighted(Labels y, const WeightedSubset& subset,
                                   const SvcOptions& options) {
  svm::check_class_weights(options.class_weight);
  std::vector<double> weights(y.size());
  for (Index i = 0; i < subset.size(); ++i) {
    weights[subset.rows[i]] =
        subset.weights[i] * weight_of(y[subset.rows[i]], options.class_weight);
  }
  require(std::ranges::max(weights) > 0, "class_weight is zero for every row of positive weight");
  return weights;
}

// Each class of a pair must supply half of the multipliers' sum.
void require_feasible(double nu, std::span<const double> class_totals) {
  const auto [least, most] = std::ranges::minmax(class_totals);
  const double limit = 2 * least / (least + most);
  require(nu <= limit * (1 + 1e-14), "specified nu is infeasible: it is ", nu,
          ", but classes with ", least, " and ", most, " rows, by weight, allow at most ", limit);
}

class OneVsOne {
 public:
  OneVsOne(Data& data, Labels y, const WeightedSubset& subset, const SvcOptions& options,
           std::optional<double> nu)
      : data_(data), options_(options), nu_(nu), weights_(class_weighted(y, subset, options)) {
    const WeightedSubset weighted = WeightedSubset::of(data.X.rows(), weights_);
    const Classes classes = Classes::of(y, data.X.rows(), weighted);
    labels_ = classes.labels;
    for (const auto& positions : classes.members()) rows_.push_back(pick(weighted.rows, positions));
    if (nu) require_feasible(*nu, classes.weights);
  }

  Fit<KernelClassifier, SvmSummary> fit(const Job& job) {
    const auto classes = static_cast<double>(labels_.size());
    const double primal_size = data_.prefers_primal() ? data_.space.features : 0;
    job.require_memory(
        classes * (classes * (128 + 8 * primal_size) + 24 * static_cast<double>(weights_.size())),
        message("a one-vs-one SVM of ", labels_.size(), " classes"),
        "check that y holds classes, and not measurements");
    pairs_ = class_pairs(std::ssize(labels_));
    svms_.resize(pairs_.size());
    sigmoids_ = Matrix<double>(options_.probability ? std::ssize(pairs_) : 0, 2);
    plan_primal(data_, std::ssize(pairs_), job);
    solve_all(job);
    return {KernelClassifier(record(job)), summary_of(data_, svms_)};
  }

 private:
  Index size_of(Index pair) const {
    return std::ssize(rows_[pairs_[pair].first]) + std::ssize(rows_[pairs_[pair].second]);
  }

  // Consecutive classes form groups, so that the rows of any two groups fit in one Gram matrix.
  std::vector<Index> group_of_each_class() const {
    const Index most = max_gram_rows(options_.solver.cache_size);
    Index total = 0;
    for (const std::vector<Index>& rows : rows_) total += std::ssize(rows);
    std::vector<Index> groups(rows_.size());
    Index filled = std::ssize(rows_[0]);
    for (std::size_t c = 1; c < rows_.size() && total > most; ++c) {
      const bool is_full = filled + std::ssize(rows_[c]) > most / 2;
      groups[c] = groups[c - 1] + (is_full ? 1 : 0);
      filled = (is_full ? 0 : filled) + std::ssize(rows_[c]);
    }
    return groups;
  }

  std::vector<Index> rows_of(RowList pairs) const {
    std::vector<bool> is_used(rows_.size());
    for (const Index pair : pairs)
      is_used[pairs_[pair].first] = is_used[pairs_[pair].second] = true;
    std::vector<Index> rows;
    for (std::size_t c = 0; c < rows_.size(); ++c) {
      if (is_used[c]) rows.insert(rows.end(), rows_[c].begin(), rows_[c].end());
    }
    return rows;
  }

  // The pairs between two groups share a Gram matrix, where that pays.
  void solve_all(const Job& job) {
    const std::vector<Index> groups = group_of_each_class();
    std::map<std::pair<Index, Index>, std::vector<Index>> batches;
    for (Index pair = 0; pair < std::ssize(pairs_); ++pair) {
      batches[{groups[pairs_[pair].first], groups[pairs_[pair].second]}].push_back(pair);
    }
    std::optional<Stage> stage;
    if (pairs_.size() > 1) stage.emplace(job, "fitting one-vs-one SVMs", pairs_.size());
    const Index solves = (nu_ ? usual_nu_solves : 1) + (options_.probability ? platt_folds : 0);
    std::vector<Index> others;
    for (const auto& [between, pairs] : batches) {
      const std::vector<Index> rows = rows_of(pairs);
      std::vector<Index> sizes(pairs.size());
      std::ranges::transform(pairs, sizes.begin(), [&](Index pair) { return size_of(pair); });
      if (gram_pays(data_, std::ssize(rows), sizes, solves, options_.solver.cache_size, job)) {
        data_.gram = gram_of(data_, rows, job);
        solve_pairs(pairs, stage, job);
        data_.gram.reset();
      } else {
        others.insert(others.end(), pairs.begin(), pairs.end());
      }
    }
    if (!others.empty()) solve_pairs(others, stage, job);
  }

  // An SVM's share of the cache decides its SMO strategy, so it must not depend on the threads.
  void solve_pairs(std::vector<Index> order, std::optional<Stage>& stage, const Job& job) {
    std::ranges::stable_sort(order, std::greater{}, [&](Index pair) { return size_of(pair); });
    const Index largest = size_of(order[0]);
    const Index concurrent = std::min<Index>(std::ssize(order), max_cache_shares);
    const SvmSolverOptions solver = share_memory(data_, largest, concurrent, options_.solver, job);
    const double room = concurrent * solver.cache_size * (1 << 20) / (8.0 * largest * largest);
    const auto at_once =
        static_cast<Index>(std::clamp<double>(room, concurrent, std::ssize(order)));
    const int members = team_size(job, at_once, Work(order.size(), largest + 100, 4000));
    run_team(job, members, std::ssize(order), [&](Index task, int) {
      solve_pair(order[task], solver, job.split(members));
      if (stage) stage->advance(1);
    });
  }

  void solve_pair(Index pair, const SvmSolverOptions& solver, const Job& job) {
    const Problem problem = problem_of(pair, 1);
    if (nu_) {
      const NuSolution found = solve_nu_svc(problem, *nu_, solver, job);
      svms_[pair] = found.svm();
      return calibrate(pair, found.problem, found.solution, solver, job);
    }
    if (options_.C == infinity) require_margin_on_subsamples(pair, solver, job);
    const Solution solution = solve(problem, Iterate::zero(problem), warm_start(pair, problem),
                                    solver, job, Exact::near_margin);
    svms_[pair] = BinarySvm::of(problem, solution);
    if (options_.C == infinity) require_margin(pair, problem, solution);
    calibrate(pair, problem, solution, solver, job);
  }

  void calibrate(Index pair, const Problem& problem, const Solution& solution,
                 const SvmSolverOptions& solver, const Job& job) {
    if (!options_.probability) return;
    // Without the class weights, so that the probabilities describe the data.
    const std::vector<double> weights = options_.sample_weight.empty()
                                            ? std::vector<double>(problem.size(), 1.0)
                                            : pick(options_.sample_weight, problem.rows);
    const Sigmoid sigmoid =
        platt_scaling(problem, solution, weights, options_.seed + pair, solver, job);
    sigmoids_(pair, 0) = sigmoid.slope;
    sigmoids_(pair, 1) = sigmoid.shift;
    BinarySvm& svm = svms_[pair];
    if (svm.termination == Termination::converged) svm.termination = sigmoid.termination;
  }

  // Of every `step`-th row of the first class, and then of the second.
  Problem problem_of(Index pair, Index step) const {
    Problem problem{.data = &data_};
    double target = first_class_sign(std::ssize(labels_));
    for (const Index group : {pairs_[pair].first, pairs_[pair].second}) {
      for (Index k = 0; k < std::ssize(rows_[group]); k += step) {
        const double bound = target * options_.C * weights_[rows_[group][k]];
        problem.add(rows_[group][k], target, std::min(bound, 0.0), std::max(bound, 0.0));
      }
      target = -target;
    }
    return problem;
  }

  // Classes that are not separable mostly show it on a small subsample, which is quick to solve.
  void require_margin_on_subsamples(Index pair, const SvmSolverOptions& solver,
                                    const Job& job) const {
    for (Index rows = 200; 4 * rows <= size_of(pair); rows *= 4) {
      const Problem part = problem_of(pair, size_of(pair) / rows);
      const Iterate zero = Iterate::zero(part);
      require_margin(pair, part, solve(part, zero, zero.beta, solver, job));
    }
  }

  // Without a margin the multipliers grow until rounding stops them, and still no threshold fits.
  void require_margin(Index pair, const Problem& problem, const Solution& solution) const {
    if (solution.termination != Termination::stalled) return;
    double lowest_positive = infinity;
    double highest_negative = -infinity;
    for (Index i = 0; i < problem.size(); ++i) {
      const double score = problem.targets[i] - solution.iterate.residuals[i];
      if (problem.targets[i] > 0) lowest_positive = std::min(lowest_positive, score);
      if (problem.targets[i] < 0) highest_negative = std::max(highest_negative, score);
    }
    if (lowest_positive - highest_negative > 1e-3) return;
    throw NotSeparable(labels_[pairs_[pair].first], labels_[pairs_[pair].second]);
  }

  std::vector<double> warm_start(Index pair, const Problem& problem) const {
    std::vector<double> beta(problem.size());
    const KernelExpansion* earlier = options_.warm_start;
    if (earlier == nullptr || !earlier->record().has("class_starts") ||
        !std::ranges::equal(earlier->record().vector<int>("classes"), labels_)) {
      return beta;
    }
    const auto starts = earlier->record().vector<Index>("class_starts");
    const auto [first, second] = pairs_[pair];
    for (const auto& [own, other] : {ClassPair{first, second}, ClassPair{second, first}}) {
      for (Index term = starts[own]; term < starts[own + 1]; ++term) {
        const auto found = std::ranges::lower_bound(rows_[own], earlier->support()[term]);
        if (found == rows_[own].end() || *found != earlier->support()[term]) continue;
        beta[(own == first ? 0 : rows_[first].size()) + (found - rows_[own].begin())] =
            earlier->coefficients()(term, opponent_column(own, other));
      }
    }
    adapt_warm_start(problem, beta);
    return beta;
  }

  Record record(const Job& job) {
    constexpr Index unused = -1;
    std::vector<Index> term_of(weights_.size(), unused);
    for (const BinarySvm& svm : svms_) {
      for (const Index row : svm.support) term_of[row] = 0;
    }
    std::vector<Index> support;
    std::vector<Index> starts{0};
    for (const std::vector<Index>& rows : rows_) {
      for (const Index row : rows) {
        if (term_of[row] == unused) continue;
        term_of[row] = std::ssize(support);
        support.push_back(row);
      }
      starts.push_back(std::ssize(support));
    }

    Matrix<double> coefficients(std::ssize(support), std::ssize(labels_) - 1, 0.0);
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      const auto [first, second] = pairs_[pair];
      const BinarySvm& svm = svms_[pair];
      for (std::size_t k = 0; k < svm.support.size(); ++k) {
        const Index term = term_of[svm.support[k]];
        const Index column =
            term < starts[second] ? opponent_column(first, second) : opponent_column(second, first);
        coefficients(term, column) = svm.dual_coefficients[k];
      }
    }

    using Rule = KernelClassifier::Rule;
    Record record =
        record_of(KernelClassifier::kind, data_, svms_, support, std::move(coefficients), job);
    record.set("class_starts", Array::of(std::move(starts)));
    if (options_.probability) {
      record.set("sigmoids", Array::of(std::move(sigmoids_)));
      set_decision_weights(record);
    }
    const Rule by_vote = options_.break_ties ? Rule::scored_vote : Rule::vote;
    set_classes(record, labels_, options_.probability ? Rule::coupled : by_vote);
    return record;
  }

  void set_decision_weights(Record& record) const {
    std::vector<double> weights;
    weights.reserve(labels_.size());
    for (const int label : labels_) weights.push_back(weight_of(label, options_.class_weight));
    if (std::ranges::min(weights) == std::ranges::max(weights)) return;
    record.set("decision_weights", Array::of(std::move(weights)));
    record.version = 2;  // A reader of version 1 would predict without them.
  }

  Data& data_;
  const SvcOptions& options_;
  std::optional<double> nu_;
  std::vector<double> weights_;
  std::vector<int> labels_;
  std::vector<std::vector<Index>> rows_;  // Of the table, for each class.
  std::vector<ClassPair> pairs_;
  std::vector<BinarySvm> svms_;
  Matrix<double> sigmoids_;
};

Fit<KernelClassifier, SvmSummary> fit_one_vs_one(const Table& X, Labels y,
                                                 const SvcOptions& options,
                                                 std::optional<double> nu, const Context& context) {
  const Job job(context);
  check_regularisation(options.C);
  const WeightedSubset subset = checked_subset(X, options.sample_weight, options.solver, job);
  require_length("y", std::ssize(y), X.rows());
  Data data = Data::of(X, subset,
                       {options.kernel, options.default_gamma, {options.standardize, true}}, job);
  return OneVsOne(data, y, subset, options, nu).fit(job);
}

}  // namespace

NotSeparable::NotSeparable(int first, int second)
    : std::invalid_argument(
          message("classes ", first, " and ", second,
                  " cannot be separated with this kernel by more than rounding, "
                  "so they have no hard margin: use fit_svc with a finite C, which allows errors")),
      first_label(first),
      second_label(second) {}

Fit<KernelClassifier, SvmSummary> fit_svc(const Table& X, Labels y, const SvcOptions& options,
                                          const Context& context) {
  return fit_one_vs_one(X, y, options, std::nullopt, context);
}

Fit<KernelClassifier, SvmSummary> fit_nu_svc(const Table& X, Labels y, const NuSvcOptions& options,
                                             const Context& context) {
  check_nu(options.nu);
  return fit_one_vs_one(X, y,
                        {.kernel = options.kernel,
                         .probability = options.probability,
                         .seed = options.seed,
                         .break_ties = options.break_ties,
                         .standardize = options.standardize,
                         .default_gamma = options.default_gamma,
                         .solver = options.solver,
                         .sample_weight = options.sample_weight},
                        options.nu, context);
}

Fit<KernelClassifier, SvmSummary> fit_max_margin(const Table& X, Labels y,
                                                 const MaxMarginOptions& options,
                                                 const Context& context) {
  return fit_svc(X, y,
                 {.kernel = definite_form(options.kernel, "a hard margin"),
                  .C = infinity,
                  .break_ties = options.break_ties,
                  .standardize = options.standardize,
                  .solver = options.solver,
                  .sample_weight = options.sample_weight},
                 context);
}

}  // namespace dmx
