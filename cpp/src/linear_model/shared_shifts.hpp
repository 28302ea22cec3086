// Which regularisation strengths, as shifts of the Gram matrix, can share one tridiagonal
// reduction.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/rows.hpp"
#include "linalg/tridiagonal.hpp"

namespace dmx::linear_model {

struct SharedShifts {
  std::optional<Tridiagonal> reduced;
  std::vector<Index> shared;  ///< Positions among the shifts.
  std::vector<Index> alone;   ///< These need a factorisation of their own.

  /// The reduction cannot equilibrate columns, so it serves a shift only up to a condition number
  /// of about 1e7. It costs as much as several factorisations, so it `pays` only if it saves more
  /// of those, or passes over the rows.
  SharedShifts(Symmetric<double> gram, std::span<const double> shifts, bool pays, const Job& job) {
    if (!pays) {
      alone = sequence(std::ssize(shifts));
      return;
    }
    std::vector<double> probes(shifts.begin(), shifts.end());
    const double margin = 1e-7 * gram.largest_diagonal();
    for (double& probe : probes) probe -= margin;
    const ShiftedSystems systems(reduced.emplace(std::move(gram), job), probes);
    for (Index s = 0; s < std::ssize(shifts); ++s)
      (systems.is_definite(s) ? shared : alone).push_back(s);
  }
};

}  // namespace dmx::linear_model
