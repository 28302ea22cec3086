#include "cluster/manifolds/curvature.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cluster/manifolds/pca.hpp"
#include "cluster/manifolds/trial_flats.hpp"
#include "dmx/cluster.hpp"
#include "linalg/principal_axes.hpp"
#include "linalg/vector.hpp"
#include "simd/exp.hpp"

namespace dmx::cluster {
namespace {

// The squared polar sine at a vertex is the simplex's squared volume, times a factorial, over the
// product of the squared edges there. `edges` has the squared distances from each of the tuple's
// points, `heights` those of each from the flat of the ones before, and `off` those from the whole.
void curvatures_with(const Index* tuple, ConstView<double> edges, std::span<const double> heights,
                     std::span<const double> off, double* out) {
  const Index size = edges.cols;
  double diameter = 0;
  for (Index v = 0; v < edges.rows; ++v) {
    for (Index u = 0; u < v; ++u) diameter = std::max(diameter, edges(v, tuple[u]));
  }
  // In units of the tuple's diameter, the products stay in range.
  const double unit = 1 / diameter;
  double base = 1;
  for (const double height : heights) base *= height * unit;
  std::vector<double> at_point(size, 1.0);
  std::vector<double> inverses(size, 0.0);
  std::vector<double> longest(size, diameter);
  for (Index v = 0; v < edges.rows; ++v) {
    double within = 1;
    for (Index u = 0; u < edges.rows; ++u) within *= u == v ? 1 : edges(v, tuple[u]) * unit;
    const double* edge = edges.row(v);
    for (Index i = 0; i < size; ++i) {
      at_point[i] *= edge[i] * unit;
      inverses[i] += 1 / (within * unit * edge[i]);
      longest[i] = simd::max(longest[i], edge[i]);
    }
  }
  const double factor = base * unit / static_cast<double>(edges.rows + 1);
  for (Index i = 0; i < size; ++i) {
    const double curvature = longest[i] * factor * off[i] * (inverses[i] + 1 / at_point[i]);
    out[i] = curvature < unlimited ? curvature : unlimited;
  }
}

}  // namespace

Matrix<double> polar_curvatures(Cloud cloud, ConstView<Index> tuples, const Job& job) {
  const Packed<double> packed(cloud);
  Matrix<double> curvatures(tuples.rows, cloud.cols);
  const Work work(tuples.rows, tuples.cols, cloud.cols, 3 * cloud.rows + 32);
  parallel_for(job, Blocks{tuples.rows, 6}, work, [&](Range part) {
    const ConstView<Index> drawn = tuples.middle_rows(part.first, part.count);
    const Matrix<double> vertices = pick_points(cloud, {drawn.data, drawn.row(part.count)});
    Matrix<double> edges(vertices.cols(), cloud.cols);
    multiply<double>(Matrix<double>(vertices.view().transposed()), packed.view(), edges,
                     Update::assign, Pairing::squared_difference);
    std::vector<double> heights(tuples.cols - 1);
    TrialFlats(cloud, drawn)
        .measure(packed.view(), [&](Index draw, Index k, std::span<double> off) {
          if (k + 1 < tuples.cols) {
            heights[k] = off[drawn(draw, k + 1)];
          } else {
            curvatures_with(drawn.row(draw),
                            edges.view().middle_rows(draw * tuples.cols, tuples.cols), heights, off,
                            curvatures.row(part.first + draw));
          }
        });
  });
  return curvatures;
}

std::vector<int> spectral_labels(ConstView<double> curvatures, double fraction, Index count,
                                 std::uint64_t seed, const Job& job) {
  const Index points = curvatures.cols;
  // The tuples come in random order, so the first rows stand for all.
  const Index judged = std::min<Index>(curvatures.rows, 128) * points;
  const double width = order_statistic({curvatures.data, curvatures.data + judged},
                                       static_cast<Index>(fraction * static_cast<double>(judged)));
  const double rate = -0.5 / std::clamp(width, 1e-250, 1e250);

  // The weights between points are A'A, whose row sums are the degrees.
  Matrix<double> affinities(curvatures.rows, points);
  std::vector<double> degrees(points, 1e-100);
  for (Index t = 0; t < curvatures.rows; ++t) {
    double* row = affinities.row(t);
    simd::for_each_vector<double>(points, [&](auto get, auto put) {
      put(row,
          simd::exp_of_negative(simd::max(rate * get(curvatures.row(t)), simd::broadcast(-100.0))));
    });
    add_scaled(degrees.data(), std::reduce(row, row + points), row, points);
  }
  for (double& degree : degrees) degree = 1 / std::sqrt(degree);
  for (Index t = 0; t < curvatures.rows; ++t) {
    for (Index i = 0; i < points; ++i) affinities(t, i) *= degrees[i];
  }

  Matrix<double> embedding = principal_axes(Matrix<double>(affinities.view().transposed()), count,
                                            1e-3, PcaSolver::covariance, job)
                                 .axes;
  for (Index i = 0; i < points; ++i) {
    double square = 1e-300;
    for (Index c = 0; c < count; ++c) square += embedding(c, i) * embedding(c, i);
    for (Index c = 0; c < count; ++c) embedding(c, i) /= std::sqrt(square);
  }
  return kmeans_labels(embedding, count, seed, job);
}

std::vector<int> kmeans_labels(Cloud cloud, Index count, std::uint64_t seed, const Job& job) {
  const KMeansOptions options{
      .n_clusters = count, .n_init = 3, .max_iter = 30, .refine = false, .seed = seed};
  const Context alone{.threads = 1, .memory_limit = static_cast<std::size_t>(job.memory_limit())};
  return fit_kmeans(cloud.transposed(), options, alone).summary.labels;
}

}  // namespace dmx::cluster
