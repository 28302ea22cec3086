// What every model requires of the rows that it predicts.
#pragma once

#include <cmath>

#include "base/checks.hpp"

namespace dmx {

inline void require_features(const Table& X, Index features, bool precomputed) {
  require(X.cols() == features, "X has ", X.cols(), " features, but the model is expecting ",
          features, precomputed ? ", one for each training row" : "");
}

inline void require_near(double distance, Index row) {
  require(std::isfinite(distance), "the distances of row ", row,
          " of X overflow double precision: it lies too far from the training rows");
}

/// Requires memory for `outputs` values a row.
inline void check_room(const Table& X, Index outputs, const Job& job) {
  job.require_memory(8 * static_cast<double>(X.rows()) * static_cast<double>(outputs),
                     "predicting " + std::to_string(X.rows()) + " rows",
                     "take a block of rows at a time");
}

/// Also requires a sound table.
inline void check_prediction(const Table& X, Index outputs, const Job& job) {
  check_table("X", X, job);
  check_room(X, outputs, job);
}

}  // namespace dmx
