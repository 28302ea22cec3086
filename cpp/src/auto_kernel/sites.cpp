#include "auto_kernel/sites.hpp"

#include <numbers>
#include <utility>

namespace dmx::auto_kernel {
namespace {

// A row far on its own side says almost nothing. This floor keeps its cavity computable.
constexpr double least_probit_precision = 1e-3;

// The normal density over the distribution function.
double inverse_mills_ratio(double z) {
  if (z < -30) return -z - 1 / z;
  return std::sqrt(2 / std::numbers::pi) * std::exp(-z * z / 2) /
         std::erfc(-z / std::numbers::sqrt2);
}

}  // namespace

Outcomes Outcomes::part(RowList positions) const {
  return {is_probit, pick_rows(targets, positions), pick(weights, positions),
          pick(counts, positions)};
}

Normals gaussian_sites(const Outcomes& outcomes, double noise) {
  Normals sites{outcomes.targets, Matrix<double>(outcomes.rows(), 1)};
  for (Index i = 0; i < outcomes.rows(); ++i) sites.precisions(i, 0) = outcomes.weights[i] / noise;
  return sites;
}

Normals probit_sites(const Outcomes& outcomes, const Normals& cavities) {
  Normals sites = cavities;
  for (Index i = 0; i < outcomes.rows(); ++i) {
    for (Index c = 0; c < outcomes.scores(); ++c) {
      const double mean = cavities.means(i, c);
      const double variance = 1 / cavities.precisions(i, c);
      const double sign = outcomes.targets(i, c) / std::sqrt(1 + variance);
      const double ratio = inverse_mills_ratio(sign * mean);
      const double curvature = std::min(ratio * (sign * mean + ratio), 1.0) / (1 + variance);
      const double precision =
          std::max(curvature / (1 - curvature * variance), least_probit_precision);
      sites.means(i, c) = mean + sign * ratio * (1 / precision + variance);
      sites.precisions(i, c) = outcomes.weights[i] * precision;
    }
  }
  return sites;
}

Normals probit_cavities(Matrix<double> probabilities) {
  constexpr double variance = 1;
  // The logit is about 1.8 times the probit.
  const double factor = std::sqrt(1 + variance) / 1.8;
  for (double& value : std::span(probabilities.data(), probabilities.size())) {
    const double probability = std::clamp(value, 1e-3, 1 - 1e-3);
    value = factor * std::log(probability / (1 - probability));
  }
  Matrix<double> precisions(probabilities.rows(), probabilities.cols(), 1 / variance);
  return {std::move(probabilities), std::move(precisions)};
}

void move_sites(Normals& sites, const Normals& target, double share) {
  for (Index k = 0; k < sites.means.size(); ++k) {
    const double kept = (1 - share) * sites.precisions.data()[k];
    const double added = share * target.precisions.data()[k];
    sites.means.data()[k] =
        (kept * sites.means.data()[k] + added * target.means.data()[k]) / (kept + added);
    sites.precisions.data()[k] = kept + added;
  }
}

Normals row_cavities(const Normals& point_cavities, const Normals& point_sites,
                     RowList point_of_row, const Normals& sites, std::span<const double> counts) {
  Normals cavities = point_cavities.part(point_of_row);
  for (Index system = 0; system < sites.systems().count(); ++system) {
    const Range scores = sites.systems()[system];
    for (Index i = 0; i < std::ssize(point_of_row); ++i) {
      const double all = point_sites.precisions(point_of_row[i], system);
      const double own = sites.precisions(i, system) / counts[i];
      if (own >= all) continue;
      const double before = cavities.precisions(i, system);
      const double after = cavities.precisions(i, system) += all - own;
      for (Index c = scores.first; c < scores.end(); ++c) {
        const double others = all * point_sites.means(point_of_row[i], c) - own * sites.means(i, c);
        cavities.means(i, c) = (before * cavities.means(i, c) + others) / after;
      }
    }
  }
  return cavities;
}

}  // namespace dmx::auto_kernel
