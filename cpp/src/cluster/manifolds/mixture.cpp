#include "cluster/manifolds/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/simd_exp.hpp"

namespace dmx::cluster {
namespace {

constexpr double least_share = 1e-3;

// Real noise is correlated, so a distance in many directions tells little more than one in a few.
// Counting them all would let a small difference in thickness outweigh everything else.
Index counted_directions(Index features, Index axes) {
  return std::min(features, axes + 4);
}

// Turns the costs of the flats into their shares, and returns the cost of the mixture.
double share_out(std::span<const Flat> flats, Cloud cloud, Matrix<double>& shares) {
  const Index size = cloud.cols;
  shares = Matrix<double>(std::ssize(flats), size);
  std::vector<double> distances(size);
  std::vector<double> least(size, unlimited);
  for (Index c = 0; c < shares.rows(); ++c) {
    flats[c].measure(cloud, shares.row(c), distances.data());
    for (Index i = 0; i < size; ++i) least[i] = simd::min(least[i], shares(c, i));
  }
  std::vector<double> sums(size);
  for (Index c = 0; c < shares.rows(); ++c) {
    simd::for_each_vector<double>(size, [&](auto get, auto put) {
      const auto excess = simd::max(get(least.data()) - get(shares.row(c)), simd::broadcast(-50.0));
      put(shares.row(c), simd::exp_of_negative(excess));
      put(sums.data(), get(sums.data()) + get(shares.row(c)));
    });
  }
  for (Index c = 0; c < shares.rows(); ++c) {
    for (Index i = 0; i < size; ++i) shares(c, i) /= sums[i];
  }
  double cost = 0;
  for (Index i = 0; i < size; ++i) cost += least[i] - std::log(sums[i]);
  return cost;
}

bool all_occupied(const Mixture& mixture, Index count) {
  for (Index c = 0; c < count; ++c) {
    const std::span<const double> shares(mixture.shares.row(c), mixture.shares.cols());
    if (std::ranges::none_of(shares, [](double share) { return share > 0.5; })) return false;
  }
  return true;
}

}  // namespace

std::vector<Flat> calibrate(std::span<const Spread> spreads, double total_mass) {
  // An axis needs three points. The variance of the others counts as noise.
  const auto trusted = [](const Spread& spread) {
    return std::clamp<Index>(static_cast<Index>((spread.mass - 1) / 3), 0, spread.flat.axes.rows());
  };
  const auto directions = [](const Flat& flat) {
    return counted_directions(flat.axes.cols(), flat.axes.rows());
  };
  const auto own_noise = [&](const Spread& spread) {
    const auto first = spread.flat.variances.begin();
    return std::max(spread.total - std::reduce(first, first + trusted(spread)), 0.0) /
           static_cast<double>(directions(spread.flat) - trusted(spread));
  };
  double pooled_noise = 0;
  double pooled_grain = 0;
  for (const Spread& spread : spreads) {
    pooled_noise += spread.mass / total_mass * own_noise(spread);
    pooled_grain += spread.mass / total_mass * spread.grain();
  }

  std::vector<Flat> flats;
  for (const Spread& spread : spreads) {
    Flat& flat = flats.emplace_back(spread.flat);
    const Index used = trusted(spread);
    // One more point with the pooled noise keeps a small cluster from closing in on its own.
    flat.noise = std::max((spread.mass * own_noise(spread) + pooled_noise) /
                              std::max(spread.mass - static_cast<double>(used), 1.0),
                          std::pow(std::max(spread.grain(), pooled_grain), 2));
    double volume = static_cast<double>(directions(flat) - flat.axes.rows()) * std::log(flat.noise);
    for (Index k = 0; k < flat.axes.rows(); ++k) {
      flat.variances[k] = k < used ? std::max(flat.variances[k], flat.noise) : flat.noise;
      volume += std::log(flat.variances[k]);
    }
    flat.penalty = volume / 2 - std::log(spread.mass / total_mass);
    flat.threshold = unlimited;
  }
  return flats;
}

Mixture Mixture::of(Cloud cloud, std::span<const int> labels, Index count, Index axes,
                    const Job& job) {
  Mixture mixture{Matrix<double>(count, cloud.cols, 0)};
  for (Index i = 0; i < cloud.cols; ++i) {
    if (labels[i] >= 0) mixture.shares(labels[i], i) = 1;
  }
  if (!all_occupied(mixture, count)) return mixture;
  const auto size = static_cast<double>(cloud.cols);
  std::vector<Flat> flats = calibrate(mixture.spreads(cloud, axes, job), size);
  if (const auto strays = static_cast<double>(std::ranges::count(labels, -1)); strays > 0) {
    const Spread whole = Spread::of(cloud, sequence(cloud.cols), 0, job);
    const auto directions = static_cast<double>(counted_directions(cloud.rows, axes));
    Flat& background = flats.emplace_back(whole.flat);
    background.noise = whole.total / directions;
    background.penalty = directions * std::log(background.noise) / 2 - std::log(strays / size);
  }
  const double cost = share_out(flats, cloud, mixture.shares);
  if (all_occupied(mixture, count)) mixture.cost = cost;
  return mixture;
}

void Mixture::polish(Cloud cloud, Index axes, int steps, const Job& job) {
  const auto size = static_cast<double>(cloud.cols);
  for (int step = 0; step < steps && cost < unlimited; ++step) {
    job.checkpoint();
    Mixture next;
    next.cost = share_out(calibrate(spreads(cloud, axes, job), size), cloud, next.shares);
    if (!all_occupied(next, shares.rows())) return;
    const bool settled = next.cost > cost - 1e-5 * size;
    *this = std::move(next);
    if (settled) return;
  }
}

std::vector<Spread> Mixture::spreads(Cloud cloud, Index axes, const Job& job) const {
  std::vector<Spread> found;
  std::vector<Index> members;
  std::vector<double> weights;
  for (Index c = 0; c < shares.rows(); ++c) {
    members.clear();
    weights.clear();
    for (Index i = 0; i < cloud.cols; ++i) {
      if (shares(c, i) < least_share) continue;
      members.push_back(i);
      weights.push_back(shares(c, i));
    }
    found.push_back(Spread::of(cloud, members, axes, job, weights));
  }
  return found;
}

std::vector<int> Mixture::labels() const {
  std::vector<int> found(shares.cols());
  for (int c = 1; c < shares.rows(); ++c) {
    for (Index i = 0; i < shares.cols(); ++i) {
      if (shares(c, i) > shares(found[i], i)) found[i] = c;
    }
  }
  return found;
}

}  // namespace dmx::cluster
