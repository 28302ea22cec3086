#include "auto_kernel/member_fit.hpp"

#include <numeric>
#include <utility>

#include "auto_kernel/expert.hpp"
#include "auto_kernel/sensitivity.hpp"
#include "base/columns.hpp"
#include "linalg/vector.hpp"

namespace dmx::auto_kernel {
namespace {

// An exact solve of so many takes about as long as the learning of its kernel.
constexpr Index most_exact_points = 4000;
constexpr Index leaf_points = 1400;
constexpr Index landmark_count = 384;
// Stopping early regularises the weights further.
constexpr int most_gaussian_steps = 8;
constexpr int most_probit_steps = 5;
constexpr int most_turning_steps = 3;
constexpr int most_local_steps = 6;
constexpr int probit_solves = 2;

// At the start, two typical rows are about half a length scale apart.
Hyperparameters first_guess(Shape shape, const ChosenFeatures& chosen, bool is_probit) {
  const std::size_t count = chosen.parameter_of.size();
  std::vector<double> weights(count, 0.5 / static_cast<double>(std::max<std::size_t>(count, 1)));
  return {{shape, chosen.codes, std::move(weights), is_probit ? 10.0 : 1.0}, 0.2};
}

struct Learned {
  FeatureMap map;
  Matrix<double> points;
  Hyperparameters hyperparameters;
  std::vector<double> importances;
};

Learned learn_kernel(const Member& member, ChosenFeatures chosen, const EncodedTable& encoded,
                     const Outcomes& outcomes, const Fold& fold, Random& random, const Job& job) {
  Matrix<double> points = chosen.map.points(encoded, job);
  std::vector<LearningBlock> blocks = random_blocks(fold.learned, outcomes, random);
  Hyperparameters now = first_guess(member.shape, chosen, outcomes.is_probit);
  std::vector<double> centre = now.kernel.weights;
  now = learn(now, centre, chosen.parameter_of, points, blocks,
              outcomes.is_probit ? most_probit_steps : most_gaussian_steps, job);
  int further_steps = 0;
  if (member.shape == Shape::matern) {
    Directions directions = gradient_directions(now, points, blocks, job);
    if (!directions.weights.empty()) {
      std::vector<double>& weights = now.kernel.weights;
      scale(weights.data() + chosen.codes, 0.5, std::ssize(weights) - chosen.codes);
      for (const double weight : directions.weights) {
        weights.push_back(weight);
        chosen.parameter_of.push_back(std::ranges::max(chosen.parameter_of) + 1);
      }
      centre = weights;
      chosen.map.projection = std::move(directions.projection);
      points = {};
      points = chosen.map.points(encoded, job);
      further_steps = most_turning_steps;
    }
  }
  if (std::ssize(fold.learned) > most_exact_points) {
    localise_blocks(blocks, now.kernel, points, fold.learned, outcomes, random, job);
    further_steps = most_local_steps;
  }
  now = learn(now, centre, chosen.parameter_of, points, blocks, further_steps, job);
  std::vector<double> importances = permutation_importances(now, points, blocks[0], job);
  return {std::move(chosen.map), std::move(points), std::move(now), std::move(importances)};
}

// Rows with equal features are one point, whose site is the product of theirs.
Normals point_sites(const Normals& sites, RowList point_of_row, Index points) {
  Normals joined{Matrix<double>(points, sites.means.cols(), 0.0),
                 Matrix<double>(points, sites.precisions.cols(), 0.0)};
  for (Index system = 0; system < sites.systems().count(); ++system) {
    const Range scores = sites.systems()[system];
    for (Index i = 0; i < std::ssize(point_of_row); ++i) {
      const Index point = point_of_row[i];
      const double total = joined.precisions(point, system) += sites.precisions(i, system);
      for (Index c = scores.first; c < scores.end(); ++c) {
        double& mean = joined.means(point, c);
        mean += sites.precisions(i, system) / total * (sites.means(i, c) - mean);
      }
    }
  }
  return joined;
}

// Shares a figure of each feature among the encoded columns that it comes from.
std::vector<double> by_column(const std::vector<double>& figures, const FeatureMap& map,
                              bool are_weights) {
  const std::vector<Index> origins = map.transform.origins();
  const Index own = std::ssize(origins);
  std::vector<double> shared(map.transform.columns().size());
  for (Index j = 0; j < own; ++j) shared[origins[j]] += figures[j];
  for (Index k = 0; k < map.projection.rows(); ++k) {
    const double* loadings = map.projection.row(k);
    const double total = are_weights ? 1 : dot(loadings, loadings, own);
    for (Index j = 0; j < own; ++j) {
      shared[origins[j]] += figures[own + k] * loadings[j] * loadings[j] / total;
    }
  }
  return shared;
}

}  // namespace

Standardised Standardised::of(const Member& member, const DistinctRows& rows) {
  const bool is_probit = member.likelihood == LearnedKernel::Likelihood::probit;
  Standardised result{{is_probit, member.targets, rows.weights, rows.counts},
                      std::vector<double>(member.targets.cols())};
  Matrix<double>& targets = result.outcomes.targets;
  if (is_probit) {
    for (double& target : std::span(targets.data(), targets.size())) target = 2 * target - 1;
    return result;
  }
  result.centres = weighted_means(targets, rows.weights);
  double squares = 0;
  for (Index i = 0; i < targets.rows(); ++i) {
    add_scaled(targets.row(i), -1.0, result.centres.data(), targets.cols());
    squares += rows.weights[i] * dot(targets.row(i), targets.row(i), targets.cols());
  }
  const double total = std::reduce(rows.weights.begin(), rows.weights.end());
  if (squares > 0) result.unit = std::sqrt(squares / total / static_cast<double>(targets.cols()));
  scale(targets.data(), 1 / result.unit, targets.size());
  return result;
}

MemberFit fit_member(const Member& member, const Standardised& targets, const DistinctRows& rows,
                     std::span<const Role> roles, const std::vector<ColumnCuts>& cuts,
                     const Fold& fold, const Matrix<double>& probabilities, Random& random,
                     const Job& job) {
  constexpr Index most_effect_rows = 50'000;
  ChosenFeatures chosen = choose_features(rows.values, roles, cuts, targets.outcomes,
                                          random.sample(fold.learned, most_effect_rows),
                                          {member.shape, member.warp, member.level_effects}, job);
  Learned learned = learn_kernel(member, std::move(chosen), EncodedTable(rows.values),
                                 targets.outcomes, fold, random, job);
  const auto& [kernel, noise] = learned.hyperparameters;

  std::vector<Index> firsts;  // The first row of each point.
  std::vector<Index> point_of_row;
  point_of_row.reserve(fold.solved.size());
  for (const Index row : fold.solved) {
    if (firsts.empty() || !rows.same_point(firsts.back(), row)) firsts.push_back(row);
    point_of_row.push_back(firsts.back());
  }
  const Index count = std::ssize(firsts);
  const Partition partition = Partition::of(kernel, learned.points, firsts,
                                            count <= most_exact_points ? count : leaf_points, job);
  std::vector<Index> place_of(rows.size());
  for (Index p = 0; p < count; ++p) place_of[partition.order[p]] = p;
  for (Index& point : point_of_row) point = place_of[point];
  Basis basis{
      pick_points<double>(learned.points, partition.order), partition.starts,
      pick_points<double>(learned.points,
                          random.sample(firsts, partition.leaves() > 1 ? landmark_count : 0))};
  learned.points = {};

  const Outcomes outcomes = targets.outcomes.part(fold.solved);
  Normals cavities = outcomes.is_probit ? probit_cavities(probabilities) : Normals{};
  Posterior posterior;
  for (int solve = 0; solve < (outcomes.is_probit ? probit_solves : 1); ++solve) {
    const Normals sites =
        outcomes.is_probit ? probit_sites(outcomes, cavities) : gaussian_sites(outcomes, noise);
    const Normals joined = point_sites(sites, point_of_row, count);
    posterior = solve_posterior(kernel, basis, joined, job);
    cavities = row_cavities(posterior.cavities, joined, point_of_row, sites, outcomes.counts);
  }
  Matrix<double>& scores = cavities.means;
  for (Index k = 0; k < scores.size(); ++k) {
    scores.data()[k] = targets.centres[k % scores.cols()] + targets.unit * scores.data()[k];
  }
  return {expert_record(learned.map, kernel, partition, std::move(basis), posterior,
                        targets.centres, targets.unit),
          std::move(scores),
          (outcomes.is_probit ? 1 : noise) / kernel.amplitude,
          partition.leaves(),
          by_column(kernel.weights, learned.map, true),
          by_column(learned.importances, learned.map, false)};
}

double member_fit_bytes(Index rows, Index columns, Index scores, int threads) {
  const auto n = static_cast<double>(rows);
  const double side = std::min(n, static_cast<double>(most_exact_points));
  const double solve = rows <= most_exact_points ? 1 : threads;
  return 8 * (solve * side * (side + 1000) + n * static_cast<double>(2 * columns + 12 * scores));
}

}  // namespace dmx::auto_kernel
