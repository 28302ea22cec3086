// Hyperparameter search: a grid search for the kernel, its width and the regularisation strength,
// by exact leave-one-out cross-validation. Unless `gammas` or `alphas` are given, an exact search
// drops poor widths early, on subsamples.
#pragma once

#include <cstdint>
#include <vector>

#include "dmx/context.hpp"
#include "dmx/kernels.hpp"
#include "dmx/types.hpp"

namespace dmx {

struct SearchGrid {
  /// None gives the usual families of the fit. Each is tried at every gamma, unless it has its own.
  std::vector<Kernel> kernels = {};

  /// None gives each kernel a geometric grid of widths about its default. Time grows with their
  /// number.
  std::vector<double> gammas = {};

  /// None gives 13 regularisation strengths, from 1e-4 to 100 times the mean of weight times
  /// k(x, x). Once a width is done, a further alpha costs next to nothing.
  std::vector<double> alphas = {};

  /// A larger table is searched on a subsample of this many rows, drawn by `seed`. Time grows with
  /// its cube.
  Index max_rows = 3000;
  std::uint64_t seed = 0;

  /// Whether all widths of a kernel may be dropped early. If not, the best of each is scored on all
  /// searched rows. A fit sets this for its usual families.
  bool may_drop_kernels = false;
};

/// One hyperparameter setting and its leave-one-out scores, which are NaN if it could not be
/// solved.
struct SearchTrial {
  Index family = 0;  ///< A position in `SearchSummary::kernels`.
  double gamma = 0;  ///< NaN if the kernel needed none.
  double alpha = 0;
  double error = 0;     ///< The mean squared residual, which decides.
  double hit_rate = 0;  ///< Of the largest fitted indicator. NaN in a regression.
  Index rows = 0;       ///< Scores compare only among trials on equally many rows.
};

struct SearchSummary {
  std::vector<Kernel> kernels;
  std::vector<SearchTrial> trials;  ///< Those on `rows` rows.
  Index best = 0;                   ///< A position in `trials`.
  Index rows = 0;                   ///< How many were searched.
  /// At the time limit, the widths not yet begun are skipped.
  Termination termination = Termination::converged;
  /// The trials of the widths that were dropped early, each on the last subsample that it reached.
  std::vector<SearchTrial> dropped = {};
};

}  // namespace dmx
