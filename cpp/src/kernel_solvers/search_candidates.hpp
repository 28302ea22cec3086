// The kernels that a hyperparameter search tries: each family at each of its gammas.
#pragma once

#include <vector>

#include "dmx/search.hpp"
#include "kernel_solvers/training.hpp"

namespace dmx {

struct Candidate {
  Index family = 0;
  double gamma = 0;  ///< NaN if the family needed none.
  KernelSpace space;
  /// Steps from the middle of its family's gammas. A search that may run out of time starts there.
  Index remoteness = 0;
};

/// Checks the grid, whose `kernels` must be filled in.
std::vector<Candidate> list_candidates(const Table& X, const WeightedSubset& subset,
                                       const SearchGrid& grid, SpaceOptions options,
                                       const Job& job);

/// The grid's regularisation strengths, for a kernel matrix whose diagonal has this mean.
std::vector<double> list_alphas(const SearchGrid& grid, double magnitude);

}  // namespace dmx
