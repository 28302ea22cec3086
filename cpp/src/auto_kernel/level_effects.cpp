#include "auto_kernel/level_effects.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/vector.hpp"

namespace dmx::auto_kernel {
namespace {

constexpr int sweeps = 8;
constexpr double ridge = 5;  // In rows.
// The F statistic that an effect needs. Noise must not pass, since the kernel would take it up.
constexpr double least_f = 3;
// A row is in its own level's effect, which leave-one-out does not undo.
constexpr std::size_t least_rows_per_level = 30;

// A category has a coefficient for each level, and a number one for its centred values.
struct Term {
  std::vector<double> keys;
  std::vector<Index> place_of;
  std::vector<double> factors;
  std::vector<double> effects;
  std::vector<double> masses;
  double explained = 0;

  Term(std::vector<double> column, bool is_code, const std::vector<double>& weights)
      : keys(is_code ? column : std::vector<double>(1)), place_of(column.size()) {
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
    const double mean = dot(column.data(), weights.data(), std::ssize(column)) /
                        std::reduce(weights.begin(), weights.end());
    effects.resize(keys.size());
    masses.resize(keys.size());
    for (std::size_t i = 0; i < column.size(); ++i) {
      if (is_code) place_of[i] = std::ranges::lower_bound(keys, column[i]) - keys.begin();
      column[i] = is_code ? 1 : column[i] - mean;
      masses[place_of[i]] += weights[i] * column[i] * column[i];
    }
    factors = std::move(column);
  }

  void refit(std::vector<double>& residuals, const std::vector<double>& weights) {
    std::vector<double> sums(keys.size());
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      residuals[i] += factors[i] * effects[place_of[i]];
      sums[place_of[i]] += weights[i] * factors[i] * residuals[i];
    }
    explained = 0;
    for (std::size_t k = 0; k < keys.size(); ++k) {
      effects[k] = sums[k] / (masses[k] + ridge);
      if (masses[k] > 0) explained += sums[k] * sums[k] / masses[k];
    }
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      residuals[i] -= factors[i] * effects[place_of[i]];
    }
  }

  // Standardised and damped like a number. An unseen level has no effect.
  std::vector<double> lookup(double total_weight) const {
    double variance = 0;
    for (std::size_t k = 0; k < keys.size(); ++k) variance += masses[k] * effects[k] * effects[k];
    std::vector<double> parameters{0, 0};
    parameters.insert(parameters.end(), keys.begin(), keys.end());
    for (const double effect : effects) {
      parameters.push_back(std::asinh(effect / std::sqrt(variance / total_weight)));
    }
    return parameters;
  }
};

}  // namespace

std::vector<std::pair<Index, std::vector<double>>> level_effects(const Matrix<double>& values,
                                                                 std::span<const Role> roles,
                                                                 RowList columns,
                                                                 const Outcomes& outcomes,
                                                                 RowList rows, const Job& job) {
  if (std::ranges::count(roles, Role::code) == 0) return {};
  const std::vector<double> weights = pick(outcomes.weights, rows);
  const double total = std::reduce(weights.begin(), weights.end());
  const auto column_of = [&](ConstView<double> matrix, Index j) {
    std::vector<double> column(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) column[i] = matrix(rows[i], j);
    return column;
  };
  std::vector<double> residuals = column_of(outcomes.targets, 0);
  const double mean = dot(residuals.data(), weights.data(), std::ssize(rows)) / total;
  for (double& residual : residuals) residual -= mean;
  std::vector<Term> terms;
  terms.reserve(columns.size());
  for (const Index j : columns)
    terms.emplace_back(column_of(values, j), roles[j] == Role::code, weights);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Term& term : terms) {
      job.checkpoint();
      term.refit(residuals, weights);
    }
  }
  double noise = 1e-12;
  for (std::size_t i = 0; i < rows.size(); ++i)
    noise += weights[i] * residuals[i] * residuals[i] / total;

  std::vector<std::pair<Index, std::vector<double>>> found;
  for (std::size_t t = 0; t < terms.size(); ++t) {
    const auto degrees_of_freedom = static_cast<double>(terms[t].keys.size() - 1);
    if (degrees_of_freedom >= 2 && rows.size() >= least_rows_per_level * terms[t].keys.size() &&
        terms[t].explained > least_f * degrees_of_freedom * noise) {
      found.emplace_back(columns[t], terms[t].lookup(total));
    }
  }
  return found;
}

}  // namespace dmx::auto_kernel
