#include "dmx/cluster.hpp"

#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "options.hpp"
#include "summaries.hpp"
#include "topics.hpp"

namespace dmx::python {
namespace {

Record kmeans(const Table& X, Weights weights, bool standardize, const PartitionSearch& search,
              std::optional<ConstView<double>> stacked, double tol, const Context& context) {
  return record_of(
      fit_kmeans(X, kmeans_options(weights, standardize, search, stacked, tol), context));
}

Record kernel_kmeans(const Table& X, Labels start_labels, Weights weights, const Kernel& kernel,
                     bool standardize, const PartitionSearch& search,
                     std::optional<ConstView<double>> start_points, std::optional<Index> rank,
                     const Context& context) {
  const auto [n_clusters, seeding, n_init, max_iter, refine, seed] = search;
  return record_of(
      fit_kernel_kmeans(X,
                        {n_clusters, kernel, Seeding{seeding}, n_init, start_points, start_labels,
                         max_iter, refine, seed, standardize, weights, rank},
                        context));
}

auto choose(const Table& X, std::vector<Index> candidates, Index max_silhouette_rows,
            std::uint64_t seed, bool standardize, const Context& context) {
  ChoiceOfK choice =
      choose_k(X, {std::move(candidates), max_silhouette_rows, seed, standardize}, context);
  return std::tuple(choice.best, Array::of(std::move(choice.candidates)),
                    Array::of(std::move(choice.inertia)), Array::of(std::move(choice.silhouette)),
                    choice.termination == Termination::time_limit);
}

Matrix<double> link_rows(const Table& X, std::uint8_t method, std::uint8_t metric,
                         const Context& context) {
  return linkage(X, Linkage{method}, Metric{metric}, context);
}

Matrix<double> link_pairs(Weights distances, std::uint8_t method, const Context& context) {
  return linkage_of_pairs(distances, Linkage{method}, context);
}

Record agglomerative(const Table& X, Index n_clusters, std::optional<double> height,
                     std::uint8_t method, std::uint8_t metric, bool standardize,
                     const Context& context) {
  return record_of(fit_agglomerative(
      X, {{n_clusters, height}, Linkage{method}, Metric{metric}, standardize}, context));
}

Record divisive(const Table& X, Index n_clusters, std::optional<double> height, std::uint8_t method,
                std::uint8_t metric, bool standardize, const Context& context) {
  return record_of(fit_divisive(
      X, {{n_clusters, height}, Division{method}, Metric{metric}, standardize}, context));
}

Array cut(Record& record, Index n_clusters, std::optional<double> height) {
  const Hierarchy hierarchy(std::move(record));
  return Array::of(height ? hierarchy.cut_at(*height) : hierarchy.cut(n_clusters));
}

Record manifolds(const Table& X, std::optional<Index> n_clusters, Index max_dim,
                 double min_cluster_fraction, std::uint64_t seed, bool standardize,
                 const Context& context) {
  return record_of(
      fit_manifolds(X, {n_clusters, max_dim, min_cluster_fraction, seed, standardize}, context));
}

auto describe_manifolds(const Manifolds& model) {
  std::vector<std::tuple<Array, Array, double, Index, Array, double, std::optional<double>>> parts;
  for (Manifold& each : model.manifolds()) {
    parts.emplace_back(Array::of(std::move(each.origin)), Array::of(std::move(each.basis)),
                       each.threshold, each.size, Array::of(std::move(each.histogram)),
                       each.bin_width, each.cut);
  }
  return parts;
}

}  // namespace

void bind_cluster(py::module_& module) {
  define(module, "fit_kmeans", &kmeans, "X", "weights", "standardize", "search", "starts", "tol",
         "context");
  define(module, "fit_kernel_kmeans", &kernel_kmeans, "X", "start_labels", "weights", "kernel",
         "standardize", "search", "start_points", "rank", "context");
  define(module, "choose_k", &choose, "X", "candidates", "max_silhouette_rows", "seed",
         "standardize", "context");
  define(module, "linkage", &link_rows, "X", "method", "metric", "context");
  define(module, "linkage_of_pairs", &link_pairs, "distances", "method", "context");
  define(module, "fit_agglomerative", &agglomerative, "X", "n_clusters", "height", "method",
         "metric", "standardize", "context");
  define(module, "fit_divisive", &divisive, "X", "n_clusters", "height", "method", "metric",
         "standardize", "context");
  define(module, "cut", &cut, "record", "n_clusters", "height");
  define(module, "fit_manifolds", &manifolds, "X", "n_clusters", "max_dim", "min_cluster_fraction",
         "seed", "standardize", "context");
  define(module, "describe_manifolds", &describe_manifolds, "model");
}

}  // namespace dmx::python
