#include "models/points.hpp"

#include <utility>

#include "linalg/vector.hpp"

namespace dmx {

Points::Points(const Frame& frame, const Table& table, Range rows, const Job& job)
    : frame_(&frame), table_(table), range_(rows) {
  prepare(job);
}

Points::Points(const Frame& frame, const Table& table, std::vector<Index> rows, const Job& job)
    : frame_(&frame), table_(table), range_{0, std::ssize(rows)}, listed_(std::move(rows)) {
  prepare(job);
}

void Points::prepare(const Job& job) {
  if (!is_sparse()) rough_ = Matrix<float>(size(), features());
  squared_norms_.resize(size());
  const double* origin = frame_->origin.data();
  const double* factors = frame_->factors.data();
  const Blocks blocks{size(), ceil_div(1 << 20, row_cost(table_) + 8)};
  std::vector<Index> longest(blocks.count(), is_sparse() ? 0 : features());
  parallel_for(job, blocks.count(), Work(size(), row_cost(table_) + 8, 32), [&](Index block) {
    table_.visit([&](const auto& view) {
      for (Index i = blocks[block].first; i < blocks[block].end(); ++i) {
        if constexpr (requires { view.offsets; }) {
          Index entries = 0;
          for_each_entry(view, source(i), [&](Index j, double value) {
            const float x = roughly(value * factors[j]);
            squared_norms_[i] += x * x;
            ++entries;
          });
          longest[block] = std::max(longest[block], 2 * entries);
        } else {
          float* out = rough_.row(i);
          for_each_entry(view, source(i), [=](Index j, double value) {
            out[j] = roughly((value - origin[j]) * factors[j]);
          });
          squared_norms_[i] = dot(out, out, features());
        }
      }
    });
  });
  // Each term of a product may add half an ulp, and the norms and the copies a few more.
  slack_ =
      static_cast<float>((1.2 * static_cast<double>(std::ranges::max(longest)) + 24) * 0x1p-24);
}

Matrix<double> Points::pick(RowList positions) const {
  Matrix<double> picked(std::ssize(positions), features());
  for (Index k = 0; k < picked.rows(); ++k) read_row(table_, source(positions[k]), picked.row(k));
  return picked;
}

}  // namespace dmx
