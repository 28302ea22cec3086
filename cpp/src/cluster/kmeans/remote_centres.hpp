// Centres that chase outliers move far in every iteration, and would void the lower bounds of their
// groups. While such a centre is remote from the bulk of the points, its drift is deferred. The
// distances between centres rule it out instead, as in lemma 1 of Elkan (2003).
#pragma once

#include <span>
#include <vector>

#include "cluster/kmeans/bounds.hpp"

namespace dmx::cluster {

class RemoteCentres {
 public:
  RemoteCentres(const Points& points, const Centres& centres, const std::vector<int>& labels)
      : points_(points),
        centres_(centres),
        labels_(labels),
        deferred_(centres.size()),
        safe_radii_(centres.size(), unbounded) {}

  /// Takes how far each centre has just moved, and gives the drift by which lower bounds must
  /// loosen now. Most points lie within `usual_radius` of their centres.
  std::vector<double> drift_due(std::span<const double> distances, float usual_radius,
                                const Job& job);

  /// For each centre, a radius within which no centre with deferred drift is nearer than it.
  const float* safe_radii() const { return safe_radii_.data(); }

 private:
  std::vector<bool> small_clusters() const;

  const Points& points_;
  const Centres& centres_;
  const std::vector<int>& labels_;
  std::vector<double> deferred_;
  std::vector<float> safe_radii_;
};

}  // namespace dmx::cluster
