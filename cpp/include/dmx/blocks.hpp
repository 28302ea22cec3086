// Fits to rows that come in blocks, which need never be in one place.
//
// A fit asks a few questions. Each block answers with a small summary, the answers merge, and the
// fit goes on from the result. Questions and answers are records, so `save` and `load` can carry
// them between machines that run the same release. Who runs the blocks, and where, is up to the
// caller.
#pragma once

#include <functional>
#include <vector>

#include "dmx/cluster.hpp"
#include "dmx/discriminant.hpp"
#include "dmx/kernel_ridge.hpp"
#include "dmx/linear_model.hpp"
#include "dmx/record.hpp"
#include "dmx/stats.hpp"

namespace dmx::blocks {

/// It must be dense, and the same for each question. It may have no rows, or no weight.
struct Block {
  Table X;
  ConstView<double> y = {};  ///< For a regression.
  Labels labels = {};        ///< For a classifier.
  Weights sample_weight = {};
  Index number = 0;  ///< Its place among the blocks, from 0.
};

Record answer(const Record& question, const Block& block, const Context& context = {});

/// The answer for the rows of both. `Record{}` stands for no rows. The result owns its arrays.
Record merge(const Record& first, const Record& second, const Context& context = {});

/// Gives the answers of all blocks, merged in their order. A fixed tree of merges gives the same
/// bits each time.
using Ask = std::function<Record(const Record& question)>;

// The fits take their weights from the blocks, and refuse any in their options.

/// These four ask one question, which is always the same. So a stream can keep the merged answer,
/// even across releases, and add each new block's to it.
Fit<LinearRegressor, LinearSummary> fit_linear_regression(
    const Ask& ask, const LinearRegressionOptions& options = {}, const Context& context = {});
/// The form is always the primal.
Fit<LinearRegressor, LinearSummary> fit_ridge(const Ask& ask, const RidgeOptions& options = {},
                                              const Context& context = {});
LinearClassifier fit_mean_classifier(const Ask& ask, const MeanClassifierOptions& options = {},
                                     const Context& context = {});
/// Refuses `auto_shrinkage`, which needs the rows themselves.
Fit<LinearClassifier, LinearFisherSummary> fit_fisher(const Ask& ask,
                                                      const FisherOptions& options = {},
                                                      const Context& context = {});

/// These two need a rank, and choose the basis that a fit in memory does.
Fit<KernelRegressor, SolveSummary> fit_kernel_ridge(const Ask& ask,
                                                    const KernelRidgeOptions& options,
                                                    const Context& context = {});
Fit<KernelClassifier, FisherSummary> fit_kernel_fisher(const Ask& ask,
                                                       const KernelFisherOptions& options,
                                                       const Context& context = {});

/// `Seeding::kmeans_plus_plus` is k-means|| (Bahmani et al., 2012). The summary has no labels.
Fit<Prototypes, PartitionSummary> fit_kmeans(const Ask& ask, const KMeansOptions& options = {},
                                             const Context& context = {});

/// Its quartiles are exact.
std::vector<stats::Description> describe(
    const Ask& ask, const stats::Options& options = {.nan_policy = stats::NanPolicy::omit},
    const Context& context = {});

}  // namespace dmx::blocks
