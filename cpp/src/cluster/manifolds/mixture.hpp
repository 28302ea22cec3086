// Flats as a mixture of normal distributions, which is how they share the points that they both
// fit.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cluster/manifolds/spread.hpp"

namespace dmx::cluster {

/// Whether each flat has its own noise, or the mean of that and everyone's. The first suits flats
/// that are known. A search by it would sort the points by how noisy they are.
enum class Noise : std::uint8_t { own, pooled };

/// Gives each flat its density, as in probabilistic PCA (Tipping and Bishop, 1999), and no
/// threshold.
std::vector<Flat> calibrate(std::span<const Spread> spreads, double total_mass, Noise noise);

struct Mixture {
  /// A row for each cluster, with its share of each point.
  Matrix<double> shares;
  /// Minus the log likelihood. It is infinite if some cluster is the likeliest for no point.
  double cost = unlimited;

  /// Takes the clusters as they are, where -1 marks the points of a broad background.
  static Mixture of(Cloud cloud, std::span<const int> labels, Index count, Index axes, Noise noise,
                    const Job& job);

  /// At most this many steps of expectation and maximisation.
  void polish(Cloud cloud, Index axes, Noise noise, int steps, const Job& job);

  /// Each cluster's fit to its shares of a cloud, which may hold the same points in more detail.
  std::vector<Spread> spreads(Cloud cloud, Index axes, const Job& job) const;

  std::vector<int> labels() const;
};

}  // namespace dmx::cluster
