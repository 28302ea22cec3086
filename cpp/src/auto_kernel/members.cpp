#include "auto_kernel/members.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "auto_kernel/expert.hpp"
#include "auto_kernel/member_fit.hpp"
#include "base/checks.hpp"
#include "linalg/vector.hpp"

namespace dmx::auto_kernel {
namespace {

constexpr double few_rows = 1500;
constexpr double many_rows = 6000;
// Between those, so many rows for each column spare a table from cross-fitting.
constexpr double least_rows_per_column = 20;
constexpr Index row_folds = 3;
// A group fold is also left out of the solve, so it should be small.
constexpr Index group_folds = 5;

Index fold_count(const DistinctRows& rows, std::span<const Role> roles) {
  const double count = std::reduce(rows.counts.begin(), rows.counts.end());
  const auto columns =
      static_cast<double>(std::ssize(roles) - std::ranges::count(roles, Role::smooth));
  if (!rows.groups.empty()) return group_folds;
  const bool are_few =
      count < few_rows || (count < many_rows && count < least_rows_per_column * columns);
  return are_few ? std::min(row_folds, rows.size()) : 1;
}

// The largest group goes first, and each to the fold with the fewest rows.
std::vector<Index> folds_of_groups(const std::vector<int>& groups, Index folds, Random& random) {
  std::map<int, std::vector<Index>> members;
  for (Index i = 0; i < std::ssize(groups); ++i) members[groups[i]].push_back(i);
  require(members.size() >= 2, "groups has one group, but needs two or more, to hold one out");
  std::vector<std::vector<Index>> lists;
  lists.reserve(members.size());
  for (auto& entry : members) lists.push_back(std::move(entry.second));
  std::ranges::sort(lists);  // By their rows, so that their labels do not matter.
  random.shuffle(lists);
  std::ranges::stable_sort(lists, std::greater(), [](const auto& list) { return list.size(); });
  std::vector<Index> sizes(folds);
  std::vector<Index> fold_of(groups.size());
  for (const std::vector<Index>& list : lists) {
    const auto smallest = std::ranges::min_element(sizes);
    *smallest += std::ssize(list);
    for (const Index i : list) fold_of[i] = smallest - sizes.begin();
  }
  return fold_of;
}

std::vector<Fold> folds_of(const DistinctRows& rows, std::span<const Role> roles,
                           const std::vector<std::vector<Index>>& strata, Random& random) {
  const std::vector<Index> all = sequence(rows.size());
  const Index count = fold_count(rows, roles);
  if (count == 1 && rows.groups.empty()) return {{all, all, all}};
  std::vector<Index> fold_of(rows.size());
  if (rows.groups.empty()) {
    Index next = 0;
    for (std::vector<Index> stratum : strata) {
      random.shuffle(stratum);
      for (const Index i : stratum) fold_of[i] = next++ % count;
    }
  } else {
    fold_of = folds_of_groups(rows.groups, count, random);
  }
  std::vector<Fold> folds(std::ranges::max(fold_of) + 1);
  for (Index f = 0; f < std::ssize(folds); ++f) {
    for (const Index i : all) (fold_of[i] == f ? folds[f].scored : folds[f].learned).push_back(i);
    folds[f].solved = rows.groups.empty() ? all : folds[f].learned;
  }
  return folds;
}

// A class within one fold of groups is unknown to that fold's fits, and calibration would learn to
// distrust them. Its rows take their leave-one-out scores from the next fold.
bool rescore_if_confined(RowList stratum, const std::vector<Fold>& folds,
                         const std::vector<MemberFit>& fits, std::vector<Matrix<double>>& scores) {
  const auto holder = std::ranges::find_if(
      folds, [&](const Fold& fold) { return std::ranges::includes(fold.scored, stratum); });
  if (stratum.empty() || holder == folds.end()) return false;
  const Index next = (holder - folds.begin() + 1) % std::ssize(folds);
  const std::vector<Index>& solved = folds[next].solved;
  for (const Index row : stratum) {
    const Index place = std::ranges::lower_bound(solved, row) - solved.begin();
    for (Index m = 0; m < std::ssize(scores); ++m) {
      std::copy_n(fits[next * std::ssize(scores) + m].loo_scores.row(place), scores[m].cols(),
                  scores[m].row(row));
    }
  }
  return true;
}

void add_by_origin(std::vector<double>& sums, const std::vector<double>& figures, RowList origins,
                   double factor) {
  for (std::size_t j = 0; j < origins.size(); ++j) sums[origins[j]] += factor * figures[j];
}

}  // namespace

FittedMembers fit_members(const std::vector<Member>& members, const Encoding& encoding,
                          const DistinctRows& rows, const std::vector<std::vector<Index>>& strata,
                          std::uint64_t seed, const Job& job) {
  Random random(seed);
  const std::vector<Fold> folds = folds_of(rows, encoding.roles, strata, random);
  const Index count = std::ssize(members);
  const Index scores = members[0].targets.cols();
  const Index columns = rows.values.cols();
  const double experts = static_cast<double>(folds.size() * members.size() * rows.size()) *
                         static_cast<double>(4 * std::min<Index>(columns, 2048) + 32 * scores);
  const auto peak_bytes = [&](int team) {
    return experts + team * member_fit_bytes(rows.size(), columns, scores, job.threads() / team);
  };
  int team = team_size(job, std::ssize(folds), Work(folds.size(), rows.size(), rows.size(), 4096));
  if (!job.has_memory(peak_bytes(team))) team = 1;
  job.require_memory(peak_bytes(team), message("learning a kernel on ", rows.size(), " rows"),
                     "fit a sample of them");

  FittedMembers fitted;
  fitted.folds = std::ssize(folds);
  std::vector<Standardised> targets;
  for (const Member& member : members) {
    targets.push_back(Standardised::of(member, rows));
    fitted.scores.emplace_back(rows.size(), scores);
  }
  std::vector<MemberFit> fits(folds.size() * members.size());
  const std::uint64_t first_seed = random.bits();
  Stage stage(job, "learning the kernels", static_cast<double>(fits.size()));
  run_team(job, team, std::ssize(folds), [&](Index f, int) {
    const Job own = job.split(team);
    const Fold& fold = folds[f];
    Random draws(Random(first_seed + f).bits());
    const std::vector<ColumnCuts> cuts =
        find_cut_points(rows.values, encoding.roles, targets[0].outcomes, fold.learned, draws, own);
    for (Index m = 0; m < count; ++m, stage.advance(1)) {
      MemberFit& fit = fits[f * count + m];
      fit = fit_member(members[m], targets[m], rows, encoding.roles, cuts, fold,
                       fits[f * count].loo_scores, draws, own);
      const Matrix<double> held_out =
          rows.groups.empty() ? pick_rows(fit.loo_scores, fold.scored)
                              : Expert(fit.expert, columns, scores)
                                    .scores(EncodedTable(pick_rows(rows.values, fold.scored)), own);
      for (Index i = 0; i < held_out.rows(); ++i) {
        std::copy_n(held_out.row(i), scores, fitted.scores[m].row(fold.scored[i]));
      }
    }
  });

  for (const std::vector<Index>& stratum : strata) {
    if (!rows.groups.empty() && rescore_if_confined(stratum, folds, fits, fitted.scores))
      ++fitted.confined_classes;
  }

  const std::vector<Index> origins = encoding.encoder.model.origins();
  const std::vector<double> zeros(encoding.encoder.model.columns().size());
  const double share = 1 / static_cast<double>(folds.size());
  for (Index m = 0; m < count; ++m) {
    LearnedKernel kernel{members[m].shape, members[m].likelihood, 0, 0, zeros};
    std::vector<double> importances = zeros;
    for (Index f = 0; f < std::ssize(folds); ++f) {
      MemberFit& fit = fits[f * count + m];
      const double total = std::reduce(fit.importances.begin(), fit.importances.end());
      if (total > 0) add_by_origin(importances, fit.importances, origins, share / total);
      add_by_origin(kernel.column_weights, fit.weights, origins, share);
      kernel.alpha += share * fit.alpha;
      fitted.leaves = std::max(fitted.leaves, fit.leaves);
      fitted.experts.push_back(std::move(fit.expert));
    }
    fitted.kernels.push_back(std::move(kernel));
    fitted.importances.push_back(std::move(importances));
  }
  return fitted;
}

}  // namespace dmx::auto_kernel
