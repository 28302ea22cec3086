// Blockwise (out-of-core or distributed) fits by map-reduce, to rows that need never be in one
// place.
//
// A fit makes a few passes. In each, `map` turns a request and a block into a small partial result,
// `reduce` combines those, and the fit goes on from the total. Requests and partial results are
// records, so `save` and `load` can carry them between machines that run the same release. Who runs
// the blocks, and where, is up to the caller.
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

/// It must be dense, and the same in each pass. It may have no rows, or no weight.
struct Block {
  Table X;
  ConstView<double> y = {};  ///< For a regression.
  Labels labels = {};        ///< For a classifier.
  Weights sample_weight = {};
  Index number = 0;  ///< Its place among the blocks, from 0.
};

/// One block's partial result.
Record map(const Record& request, const Block& block, const Context& context = {});

/// The partial result for the rows of both. `Record{}` stands for no rows. The result owns its
/// arrays.
Record reduce(const Record& first, const Record& second, const Context& context = {});

/// One pass: maps all blocks, and reduces their partial results in order. A fixed reduction tree
/// gives the same bits each time.
using MapReduce = std::function<Record(const Record& request)>;

/// The earlier names of `map`, `reduce` and `MapReduce`.
Record answer(const Record& question, const Block& block, const Context& context = {});
Record merge(const Record& first, const Record& second, const Context& context = {});
using Ask = MapReduce;

// The fits take their weights from the blocks, and refuse any in their options.

/// These four make one pass, whose request is always the same. So a stream can keep the partial
/// result, even across releases, and reduce each new block's into it.
Fit<LinearRegressor, LinearSummary> fit_linear_regression(
    const MapReduce& map_reduce, const LinearRegressionOptions& options = {},
    const Context& context = {});
/// The form is always the primal.
Fit<LinearRegressor, LinearSummary> fit_ridge(const MapReduce& map_reduce,
                                              const RidgeOptions& options = {},
                                              const Context& context = {});
LinearClassifier fit_mean_classifier(const MapReduce& map_reduce,
                                     const MeanClassifierOptions& options = {},
                                     const Context& context = {});
/// Refuses `auto_shrinkage`, which needs the rows themselves.
Fit<LinearClassifier, LinearFisherSummary> fit_fisher(const MapReduce& map_reduce,
                                                      const FisherOptions& options = {},
                                                      const Context& context = {});

/// These two are Nystroem approximations: they need `rank`, and choose the landmarks that a fit in
/// memory does.
Fit<KernelRegressor, SolveSummary> fit_kernel_ridge(const MapReduce& map_reduce,
                                                    const KernelRidgeOptions& options,
                                                    const Context& context = {});
Fit<KernelClassifier, FisherSummary> fit_kernel_fisher(const MapReduce& map_reduce,
                                                       const KernelFisherOptions& options,
                                                       const Context& context = {});

/// `Seeding::kmeans_plus_plus` is k-means|| (Bahmani et al., 2012). The summary has no labels.
Fit<Prototypes, PartitionSummary> fit_kmeans(const MapReduce& map_reduce,
                                             const KMeansOptions& options = {},
                                             const Context& context = {});

/// Its quartiles are exact.
std::vector<stats::Description> describe(
    const MapReduce& map_reduce,
    const stats::Options& options = {.nan_policy = stats::NanPolicy::omit},
    const Context& context = {});

}  // namespace dmx::blocks
