#include "cluster/manifolds/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/exp.hpp"

namespace dmx::cluster {
namespace {

constexpr double least_share = 1e-3;

// Real noise is correlated, so a distance in many directions tells little more than one in a few.
// Counting them all would let a small difference in thickness outweigh everything else.
Index counted_directions(Index features, Index axes, Noise noise) {
  return std::min(features, axes + (noise == Noise::own ? 4 : 2));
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

// A ball about all the points, wide enough for the strays.
Flat background(Cloud cloud, RowList strays, Index directions, const Job& job) {
  Spread whole = Spread::of(cloud, sequence(cloud.cols), 0, job);
  const Matrix<double> squares = whole.flat.resolve(pick_points(cloud, strays), 0);
  const auto count = static_cast<double>(strays.size());
  const double mean_square = std::reduce(squares.row(0), squares.row(1)) / count;
  whole.flat.noise = std::max(whole.total, mean_square) / static_cast<double>(directions);
  whole.flat.penalty = static_cast<double>(directions) * std::log(whole.flat.noise) / 2 -
                       std::log(count / whole.mass);
  return std::move(whole.flat);
}

bool all_occupied(const Mixture& mixture, Index count) {
  for (Index c = 0; c < count; ++c) {
    const std::span<const double> shares(mixture.shares.row(c), mixture.shares.cols());
    if (std::ranges::none_of(shares, [](double share) { return share > 0.5; })) return false;
  }
  return true;
}

}  // namespace

std::vector<Flat> calibrate(std::span<const Spread> spreads, double total_mass, Noise noise) {
  // An axis needs three points. The variance of the others counts as noise.
  const auto trusted = [](const Spread& spread) {
    return std::clamp<Index>(static_cast<Index>((spread.mass - 1) / 3), 0, spread.flat.axes.rows());
  };
  const auto directions = [noise](const Flat& flat) {
    return counted_directions(flat.axes.cols(), flat.axes.rows(), noise);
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
                          pooled_grain * pooled_grain);
    if (noise == Noise::pooled) flat.noise = (flat.noise + pooled_noise) / 2;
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

Mixture Mixture::of(Cloud cloud, std::span<const int> labels, Index count, Index axes, Noise noise,
                    const Job& job) {
  Mixture mixture{Matrix<double>(count, cloud.cols, 0)};
  for (Index i = 0; i < cloud.cols; ++i) {
    if (labels[i] >= 0) mixture.shares(labels[i], i) = 1;
  }
  if (!all_occupied(mixture, count)) return mixture;
  const auto size = static_cast<double>(cloud.cols);
  std::vector<Flat> flats = calibrate(mixture.spreads(cloud, axes, job), size, noise);
  std::vector<Index> strays = sequence(cloud.cols);
  std::erase_if(strays, [&](Index i) { return labels[i] >= 0; });
  if (!strays.empty()) {
    flats.push_back(background(cloud, strays, counted_directions(cloud.rows, axes, noise), job));
  }
  const double cost = share_out(flats, cloud, mixture.shares);
  if (all_occupied(mixture, count)) mixture.cost = cost;
  return mixture;
}

void Mixture::polish(Cloud cloud, Index axes, Noise noise, int steps, const Job& job) {
  const auto size = static_cast<double>(cloud.cols);
  for (int step = 0; step < steps && cost < unlimited; ++step) {
    job.checkpoint();
    Mixture next;
    next.cost = share_out(calibrate(spreads(cloud, axes, job), size, noise), cloud, next.shares);
    if (!all_occupied(next, shares.rows())) return;
    // The cost before the first step may be that of another kind of noise.
    const bool settled = step > 0 && next.cost > cost - 1e-5 * size;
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
