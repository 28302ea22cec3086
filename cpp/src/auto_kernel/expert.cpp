#include "auto_kernel/expert.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "base/checks.hpp"
#include "linalg/vector.hpp"

namespace dmx::auto_kernel {
namespace {

// A tile of kernel values stays in the first-level or second-level cache.
constexpr Index tile_rows = 32;
constexpr Index tile_cols = 256;

// `coefficients` has a row for each score.
void add_expansion(const ArdKernel& kernel, ConstView<double> points, ConstView<double> basis,
                   ConstView<double> coefficients, Matrix<double>& sums) {
  Matrix<double> tile(points.cols, tile_cols);
  const Blocks blocks{basis.cols, tile_cols};
  for (Index block = 0; block < blocks.count(); ++block) {
    const auto [first, count] = blocks[block];
    const MatrixView<double> values = tile.view().middle_cols(0, count);
    distances<double>(kernel, points, basis.middle_cols(first, count), values);
    apply_shape<double>(kernel.shape, values);
    for (Index i = 0; i < sums.rows(); ++i) {
      for (Index c = 0; c < sums.cols(); ++c) {
        sums(i, c) += dot<double>(values.row(i), coefficients.row(c) + first, count);
      }
    }
  }
}

Matrix<double> scaled_transpose(const Matrix<double>& values, double factor) {
  Matrix<double> result(values.view().transposed());
  scale(result.data(), factor, result.size());
  return result;
}

template <class T>
std::vector<T> copy_of(const Record& record, std::string_view name) {
  const std::span<const T> values = record.vector<T>(name);
  return {values.begin(), values.end()};
}

}  // namespace

Expert::Expert(Record record, Index encoded_columns, Index scores)
    : record_(std::move(record)),
      map_{InputTransform(record_), Matrix<double>(record_.matrix<double>("projection"))},
      kernel_{Shape::laplacian, record_.scalar<Index>("codes"),
              copy_of<double>(record_, "weights")},
      splits_(copy_of<Index>(record_, "splits")),
      starts_(copy_of<Index>(record_, "starts")) {
  const auto shape = record_.scalar<Index>("shape");
  if (shape != 0 && shape != 1) record_.reject("shape", "is unknown to this release");
  kernel_.shape = static_cast<Shape>(shape);
  const Index features = map_.features();
  if (std::ssize(map_.transform.columns()) != std::max<Index>(encoded_columns, 1)) {
    record_.reject("columns", "does not suit the input transform");
  }
  if (map_.projection.rows() > 0 &&
      (map_.projection.cols() != map_.transform.outputs() || map_.projection.cols() == 0)) {
    record_.reject("projection", "has the wrong shape");
  }
  if (kernel_.features() != features || kernel_.codes < 0 || kernel_.codes > features ||
      !std::ranges::all_of(kernel_.weights, [](double weight) { return weight >= 0; })) {
    record_.reject("weights", "does not suit the features");
  }
  const Index count = record_.matrix<double>("points").cols;
  const Index landmarks = record_.matrix<double>("landmarks").cols;
  const Index leaves = std::ssize(starts_) - 1;
  if (leaves < 1 || starts_[0] != 0 || starts_[leaves] != count ||
      !std::ranges::is_sorted(starts_)) {
    record_.reject("starts", "does not divide the points among the leaves");
  }
  record_.require_shape<double>("points", features, count);
  record_.require_shape<double>("coefficients", scores, count);
  record_.require_shape<double>("landmarks", features, landmarks);
  if (landmarks > std::max<Index>(count, 0)) record_.reject("landmarks", "outnumbers the points");
  record_.require_shape<double>("landmark_coefficients", scores, leaves * landmarks);
  record_.require_shape<double>("offsets", leaves, scores);
  record_.require_shape<double>("thresholds", leaves - 1, 1);
  record_.require_shape<Index>("splits", 3 * (leaves - 1), 1);
  for (Index node = 0; node < leaves - 1; ++node) {
    const auto is_child = [&](Index child) {
      return child < 0 ? child >= -leaves : child > node && child < leaves - 1;
    };
    const Index* split = &splits_[3 * node];
    if (split[0] < 0 || split[0] >= features || !is_child(split[1]) || !is_child(split[2])) {
      record_.reject("splits", "is no tree");
    }
  }
}

Index Expert::leaf_of(ConstView<double> points, Index i) const {
  if (splits_.empty()) return 0;
  const std::span<const double> thresholds = record_.vector<double>("thresholds");
  Index node = 0;
  while (node >= 0) {
    node = splits_[3 * node + (points(splits_[3 * node], i) <= thresholds[node] ? 1 : 2)];
  }
  return -1 - node;
}

Matrix<double> Expert::scores(const EncodedTable& encoded, const Job& job) const {
  const Matrix<double> points = map_.points(encoded, job);
  std::vector<std::pair<Index, std::vector<Index>>> tasks;
  std::map<Index, std::size_t> open_task;
  for (Index i = 0; i < points.cols(); ++i) {
    const Index leaf = leaf_of(points, i);
    const auto [task, is_new] = open_task.try_emplace(leaf, tasks.size());
    if (is_new) tasks.emplace_back(leaf, 0);
    tasks[task->second].second.push_back(i);
    if (std::ssize(tasks[task->second].second) == tile_rows) open_task.erase(task);
  }
  const ConstView<double> basis = record_.matrix<double>("points");
  const ConstView<double> coefficients = record_.matrix<double>("coefficients");
  const ConstView<double> landmarks = record_.matrix<double>("landmarks");
  const ConstView<double> by_leaf = record_.matrix<double>("landmark_coefficients");
  const ConstView<double> offsets = record_.matrix<double>("offsets");
  Matrix<double> all(points.cols(), offsets.cols);
  const Index terms = basis.cols / offsets.rows + landmarks.cols;
  parallel_for(job, std::ssize(tasks), Work(points.cols(), terms, 4 * points.rows() + 64),
               [&](Index t) {
                 const auto& [leaf, rows] = tasks[t];
                 const Matrix<double> own = pick_points<double>(points, rows);
                 const Index first = starts_[leaf];
                 const Index count = starts_[leaf + 1] - first;
                 Matrix<double> sums(own.cols(), offsets.cols, 0.0);
                 add_expansion(kernel_, own, basis.middle_cols(first, count),
                               coefficients.middle_cols(first, count), sums);
                 add_expansion(kernel_, own, landmarks,
                               by_leaf.middle_cols(leaf * landmarks.cols, landmarks.cols), sums);
                 for (Index i = 0; i < sums.rows(); ++i) {
                   for (Index c = 0; c < sums.cols(); ++c)
                     all(rows[i], c) = sums(i, c) + offsets(leaf, c);
                 }
               });
  return all;
}

Record expert_record(const FeatureMap& map, const ArdKernel& kernel, const Partition& partition,
                     Basis basis, const Posterior& posterior, const std::vector<double>& centres,
                     double unit) {
  Matrix<double> coefficients = scaled_transpose(posterior.coefficients, unit * kernel.amplitude);
  Matrix<double> by_leaf =
      scaled_transpose(posterior.landmark_coefficients, unit * kernel.amplitude);
  // The constant in the covariance gives each leaf an offset.
  const Index landmarks = basis.landmarks.cols();
  Matrix<double> offsets(basis.leaves(), coefficients.rows());
  for (Index k = 0; k < basis.leaves(); ++k) {
    for (Index c = 0; c < offsets.cols(); ++c) {
      const double* own = coefficients.row(c) + basis.leaf(k).first;
      const double* shared = by_leaf.row(c) + k * landmarks;
      offsets(k, c) =
          centres[c] + std::accumulate(own, own + basis.leaf(k).count,
                                       std::accumulate(shared, shared + landmarks, 0.0));
    }
  }
  Record record = map.transform.record();
  record.set("projection", Array::of(map.projection));
  record.set("shape", Array::scalar(static_cast<Index>(kernel.shape)));
  record.set("codes", Array::scalar(kernel.codes));
  record.set("weights", Array::of(kernel.weights));
  record.set("splits", Array::of(partition.splits));
  record.set("thresholds", Array::of(partition.thresholds));
  record.set("starts", Array::of(basis.starts));
  record.set("points", Array::of(std::move(basis.points)));
  record.set("landmarks", Array::of(std::move(basis.landmarks)));
  record.set("coefficients", Array::of(std::move(coefficients)));
  record.set("landmark_coefficients", Array::of(std::move(by_leaf)));
  record.set("offsets", Array::of(std::move(offsets)));
  return record;
}

std::string expert_prefix(Index expert) {
  return message("expert", expert, "__");
}

}  // namespace dmx::auto_kernel
