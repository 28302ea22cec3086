#include "kernel_solvers/blockwise.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "models/expansion_record.hpp"

namespace dmx::blocks {
namespace {

// A triangle goes as its rows, end to end.
void add_whitening(const Landmarks& landmarks, Record& request) {
  std::vector<double> triangle;
  for (Index i = 0; i < landmarks.size(); ++i) {
    triangle.insert(triangle.end(), landmarks.whitening.row(i), landmarks.whitening.row(i) + i + 1);
  }
  request.set("root", Array::of(std::move(triangle)));
}

}  // namespace

Record map_absolute_deviations(const MapTask& task) {
  const WeightedSubset subset = task.subset();
  task.request.require_shape<double>("means", task.X.cols(), 1);
  const auto means = task.request.vector<double>("means");
  const auto total = task.request.scalar<double>("weight");
  std::vector<double> sums(means.size());
  for (Index i = 0; i < subset.size(); ++i) {
    for_each_entry(task.X, subset.rows[i], [&](Index j, double value) {
      sums[j] += subset.weights[i] / total * std::abs(value - means[j]);
    });
  }
  Record partial = empty_partial();
  partial.set("sum_deviations", Array::of(std::move(sums)));
  return partial;
}

Record map_draw_outside_span(const MapTask& task) {
  const WeightedSubset subset = task.subset();
  Record partial = empty_partial();
  add_draw(task, subset, weights_outside_span(landmarks_in(task), task.X, subset, task.job),
           partial);
  return partial;
}

Record map_feature_sums(const MapTask& task, const WeightedSubset& subset, const Targets& targets) {
  const Landmarks landmarks = landmarks_in(task);
  FeatureSums sums = FeatureSums::of(landmarks, task.X, subset, targets, task.job);
  std::vector<double> products;
  for (Index i = 0; i < landmarks.size(); ++i) {
    products.insert(products.end(), &sums.products(i, i),
                    &sums.products(i, i) + landmarks.size() - i);
  }
  Record partial = empty_partial();
  partial.set("sum_products", Array::of(std::move(products)));
  partial.set("sum_cross", Array::of(std::move(sums.cross)));
  partial.set("sum_totals", Array::of(std::move(sums.totals)));
  return partial;
}

FeatureSums reduce_feature_sums(const MapReduce& map_reduce, const Landmarks& landmarks,
                                Record request, const Job& job) {
  add_landmarks(landmarks, request);
  add_whitening(landmarks, request);
  const Record partial = map_reduce(request);
  const Index m = landmarks.size();
  partial.require_shape<double>("sum_products", m * (m + 1) / 2, 1);
  FeatureSums sums{Symmetric<double>::zeros(m, job),
                   Matrix<double>(partial.matrix<double>("sum_cross")),
                   values_in(partial, "sum_totals")};
  const double* next = partial.vector<double>("sum_products").data();
  for (Index i = 0; i < m; next += m - i++) std::copy_n(next, m - i, &sums.products(i, i));
  return sums;
}

void add_landmarks(const Landmarks& landmarks, Record& request) {
  const Record terms = terms_record("", landmarks.space, landmarks.selection(), {}, {});
  request.arrays.insert(terms.arrays.begin(), terms.arrays.end());
  if (!landmarks.has_axes()) return;
  request.set("axes", Array::of(landmarks.axes));
  request.set("origin", Array::of(landmarks.origin));
}

Landmarks landmarks_in(const MapTask& task) {
  const Record& request = task.request;
  const ConstView<double> rows = request.matrix<double>("basis");
  require(rows.cols == task.X.cols(), "the blocks have changed since the fit began");
  Landmarks landmarks{stored_space(request, Kernel::decode(request.matrix<double>("kernel"))),
                      rows,
                      sequence(rows.rows),
                      {}};
  check_column_gammas(landmarks.space.kernel, rows.cols);
  if (request.has("axes")) {
    request.require_shape<double>("axes", rows.rows, rows.cols);
    landmarks.axes = Matrix<double>(request.matrix<double>("axes"));
    request.require_shape<double>("origin", rows.rows, 1);
    landmarks.origin = values_in(request, "origin");
  }
  if (!request.has("root")) return landmarks;
  request.require_shape<double>("root", rows.rows * (rows.rows + 1) / 2, 1);
  landmarks.whitening = Matrix<double>(rows.rows, rows.rows, 0.0);
  const double* triangle = request.vector<double>("root").data();
  for (Index i = 0; i < rows.rows; ++i)
    std::copy_n(triangle + i * (i + 1) / 2, i + 1, landmarks.whitening.row(i));
  return landmarks;
}

Index checked_rank(std::optional<Index> rank, const Kernel& kernel) {
  if (!rank)
    refuse("a blockwise kernel fit is a Nystroem approximation, and needs a rank, such as 1000");
  check_rank(*rank);
  require(!kernel.is(Kernel::Kind::precomputed),
          "a precomputed kernel needs all rows in one place: take a built-in one");
  return *rank;
}

Landmarks LandmarkChooser::choose(const Kernel& given, SpaceOptions options, Index rank,
                                  std::uint64_t seed, Index outputs) {
  const Kernel kernel = nystroem_kernel(given);
  require_nystroem_memory(std::min(rank, survey_.rows), {0, survey_.cols(), outputs}, job_);
  if (needs_absolute_deviations(kernel)) measure_absolute_deviations();
  const auto draw = [&](Index count, const Landmarks* known) -> std::optional<Training> {
    Record request = survey_.draw_request("draw", count, seed);
    if (known != nullptr) {
      add_landmarks(*known, request);
      add_whitening(*known, request);
    }
    Drawn drawn = Drawn::in(map_reduce_(request));
    if (drawn.size() == 0) return std::nullopt;
    if (known != nullptr) return beside(*known, drawn);
    const WeightedSubset subset{sequence(drawn.size()),
                                count < survey_.rows ? drawn.sampling_weights() : drawn.weights};
    rows_ = std::move(drawn.rows);
    positions_ = std::move(drawn.positions);
    return Training{rows_, subset,
                    choose_space(rows_, subset, kernel, options, job_, &survey_.moments)};
  };
  return choose_landmarks(draw, rank, survey_.rows, seed, job_, Axes::allowed);
}

void LandmarkChooser::measure_absolute_deviations() {
  Record request{.kind = "deviations"};
  request.set("means", Array::of(survey_.moments.mean));
  request.set("weight", Array::scalar(survey_.weight));
  survey_.moments.absolute_deviation = values_in(map_reduce_(request), "sum_deviations");
}

Training LandmarkChooser::beside(const Landmarks& known, const Drawn& drawn) {
  rows_ = stacked(pick_rows(rows_, known.rows), drawn.rows);
  positions_ = pick(positions_, known.rows);
  positions_.insert(positions_.end(), drawn.positions.begin(), drawn.positions.end());
  return {rows_, WeightedSubset::of(rows_.rows(), {}), known.space};
}

}  // namespace dmx::blocks
