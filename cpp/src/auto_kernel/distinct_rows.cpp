#include "auto_kernel/distinct_rows.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>
#include <utility>

#include "base/weighted_subset.hpp"
#include "preprocessing/encoder.hpp"

namespace dmx::auto_kernel {
namespace {

using preprocessing::NumberProfile;
using preprocessing::Operation;
using preprocessing::TransformBuilder;

constexpr double missing_code = -2;
// A row is a chance repeat if so many like it are expected, or so many are there.
constexpr double least_expected_repeats = 0.5;
constexpr double least_seen_repeats = 8;
constexpr Index least_continuous_values = 17;

// How many like each row there would be among `total`, were the columns and the target independent.
// There are no such figures if any of those is continuous.
std::vector<double> expected_repeats(const DistinctRows& rows, std::span<const Role> roles,
                                     double total, const Job& job) {
  const Index n = rows.size();
  std::vector<double> expected(n, total);
  std::vector<double> sorted(n);
  for (Index j = -1; j < std::ssize(roles); ++j) {
    const Role role = j < 0 ? Role::plain : roles[j];
    if (role == Role::smooth) continue;
    job.checkpoint();
    const ConstView<double> column =
        j < 0 ? column_view(rows.targets) : rows.values.view().middle_cols(j, 1);
    for (Index i = 0; i < n; ++i) sorted[i] = column(i, 0);
    std::ranges::sort(sorted);
    Index distinct = 1;
    for (Index i = 1; i < n; ++i) distinct += sorted[i] != sorted[i - 1] ? 1 : 0;
    if (role != Role::code && distinct >= least_continuous_values && 2 * distinct > n) return {};
    for (Index i = 0; i < n; ++i) {
      const auto ties = std::ranges::equal_range(sorted, column(i, 0)).size();
      expected[i] *= static_cast<double>(ties) / static_cast<double>(n);
    }
  }
  return expected;
}

// `counts` comes with the number of rows that were merged.
void count_independent(DistinctRows& rows, std::span<const Role> roles, const Job& job) {
  const bool has_repeats = std::ranges::max(rows.counts) > 1;
  const bool may_be_tallied =
      !has_repeats && std::ranges::min(rows.weights) < std::ranges::max(rows.weights) &&
      std::ranges::all_of(rows.weights, [](double weight) { return weight == std::floor(weight); });
  if (!has_repeats && !may_be_tallied) return;
  const std::vector<double> expected =
      expected_repeats(rows, roles, std::reduce(rows.counts.begin(), rows.counts.end()), job);
  const auto is_expected = [](double repeats) { return repeats >= least_expected_repeats; };
  // Where most rows should recur and none does, the weights are their frequencies.
  if (may_be_tallied && 2 * std::ranges::count_if(expected, is_expected) > rows.size()) {
    for (Index i = 0; i < rows.size(); ++i) rows.counts[i] = std::min(rows.weights[i], 1e9);
    return;
  }
  double copies = least_seen_repeats;  // Of the whole table.
  for (Index i = 0; i < std::ssize(expected); ++i) {
    if (!is_expected(expected[i])) copies = std::min(copies, rows.counts[i]);
  }
  if (copies == least_seen_repeats) copies = 1;
  for (Index i = 0; i < rows.size(); ++i) {
    const double count = rows.counts[i] / copies;
    const bool by_chance =
        !expected.empty() && (is_expected(expected[i]) || count >= least_seen_repeats);
    rows.counts[i] = by_chance ? std::max(count, 1.0) : 1;
  }
}

void normalise_weights(DistinctRows& rows) {
  const double largest = std::ranges::max(rows.weights);
  for (double& weight : rows.weights) weight = std::max(weight / largest, 1e-12);
  const double factor = std::reduce(rows.counts.begin(), rows.counts.end()) /
                        std::reduce(rows.weights.begin(), rows.weights.end());
  for (double& weight : rows.weights) weight *= factor;
}

}  // namespace

// A number's smooth view is its standard score, with the tails damped by asinh. Its robust view is
// the mean of that and its standardised rank.
Encoding Encoding::of(const RawTable& X, const AutoKernelOptions& options, const Job& job) {
  std::vector<Role> roles;
  const auto output = [&](TransformBuilder& builder, Index step, const std::string& name,
                          Role role) {
    roles.resize(builder.outputs(), Role::plain);
    roles.push_back(role);
    builder.output(step, name);
  };
  const auto add_number = [&](TransformBuilder& builder, Index step, const NumberProfile& numbers,
                              const std::string& name) {
    const Index scores = add_standard_scores(builder, step, numbers);
    output(builder, builder.add(Operation::asinh, scores, {1}), name, Role::smooth);
    std::vector<double> robust = numbers.standard_ranks();
    for (std::size_t k = 0; k < robust.size() && numbers.deviation > 0; ++k) {
      const double score = (numbers.histogram[k].value - numbers.mean) / numbers.deviation;
      robust[k] = (robust[k] + std::asinh(score)) / 2;
    }
    output(builder, add_interpolation(builder, step, numbers, robust), name + " (rank)",
           Role::robust);
  };
  const auto add_category = [&](TransformBuilder& builder, Index level, const std::string& name) {
    output(builder, builder.add(Operation::replace, level, {NAN, missing_code}), name, Role::code);
  };
  const TableEncoderOptions profiling{.categorical = options.categorical,
                                      .scale = TableEncoderOptions::Scale::rank,
                                      .sample_weight = options.sample_weight};
  auto encoder = encode_table(preprocessing::TableProfile::of(X, profiling, job),
                              profiling.max_categories, add_number, add_category);
  roles.resize(encoder.model.outputs(), Role::plain);
  return {std::move(encoder), std::move(roles)};
}

DistinctRows DistinctRows::of(const Matrix<double>& encoded, std::span<const Role> roles,
                              std::span<const double> targets, const AutoKernelOptions& options,
                              std::vector<Index>& position_of, const Job& job) {
  const Weights weights = options.sample_weight;
  const Labels groups = options.groups;
  Index comparisons = 0;
  const auto compare = [&](Index a, Index b) -> std::partial_ordering {
    if (++comparisons % (1 << 16) == 0) job.checkpoint();
    const auto [left, right] = std::mismatch(encoded.row(a), encoded.row(a + 1), encoded.row(b));
    if (left != encoded.row(a + 1)) return *left <=> *right;
    if (targets[a] != targets[b] || groups.empty()) return targets[a] <=> targets[b];
    return groups[a] <=> groups[b];
  };
  std::vector<Index> order = WeightedSubset::of(encoded.rows(), weights).rows;
  std::ranges::stable_sort(order, [&](Index a, Index b) { return std::is_lt(compare(a, b)); });

  DistinctRows rows;
  std::vector<Index> kept;
  position_of.assign(encoded.rows(), -1);
  for (const Index i : order) {
    if (kept.empty() || std::is_neq(compare(kept.back(), i))) {
      kept.push_back(i);
      rows.weights.push_back(0);
      rows.counts.push_back(0);
    }
    rows.weights.back() += weights.empty() ? 1 : weights[i];
    rows.counts.back() += 1;
    position_of[i] = std::ssize(kept) - 1;
  }
  rows.values = pick_rows(encoded, kept);
  rows.targets = pick(targets, kept);
  if (!groups.empty()) rows.groups = pick(groups, kept);
  count_independent(rows, roles, job);
  normalise_weights(rows);
  return rows;
}

DistinctRows DistinctRows::part(RowList positions) const {
  DistinctRows some{pick_rows(values, positions), pick(targets, positions),
                    groups.empty() ? groups : pick(groups, positions), pick(weights, positions),
                    pick(counts, positions)};
  normalise_weights(some);
  return some;
}

bool DistinctRows::same_point(Index a, Index b) const {
  return std::equal(values.row(a), values.row(a + 1), values.row(b));
}

}  // namespace dmx::auto_kernel
