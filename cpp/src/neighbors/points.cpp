#include "neighbors/points.hpp"

#include <utility>

#include "linalg/vector.hpp"

namespace dmx {
namespace {

// Each term of a product may add half an ulp, and the norms and the copies a few more.
float slack_of(Index terms) {
  return static_cast<float>((1.2 * static_cast<double>(terms) + 24) * 0x1p-24);
}

}  // namespace

Points::Points(const Frame& frame, const Table& table, Range rows, const Job& job)
    : frame_(&frame), table_(table), range_(rows) {
  prepare(job);
}

Points::Points(const Frame& frame, const Table& table, std::vector<Index> rows, const Job& job)
    : frame_(&frame), table_(table), range_{0, std::ssize(rows)}, listed_(std::move(rows)) {
  prepare(job);
}

bool Points::borrow(const Job& job) {
  table_.visit([&]<class View>(const View& view) {
    if constexpr (std::is_same_v<View, ConstView<float>>)
      single_ = view.middle_rows(range_.first, size());
  });
  if (single_.data == nullptr || single_.col_stride != 1 || !listed_.empty() ||
      !frame_->changes_nothing())
    return false;
  const Blocks blocks{size(), ceil_div(1 << 20, features() + 8)};
  parallel_for(job, blocks, Work(size(), features() + 8, 16), [&](Range part) {
    for (Index i = part.first; i < part.end(); ++i)
      squared_norms_[i] = dot(single(i), single(i), features());
  });
  return std::ranges::max(squared_norms_) < max_coordinate * max_coordinate;
}

void Points::prepare(const Job& job) {
  squared_norms_.resize(size());
  slack_ = slack_of(features());
  if (borrow(job)) return;
  if (!is_sparse()) copy_ = Matrix<float>(size(), features());
  single_ = copy_.view();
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
            const float x = to_single(value * factors[j]);
            squared_norms_[i] += x * x;
            ++entries;
          });
          longest[block] = std::max(longest[block], 2 * entries);
        } else {
          float* out = copy_.row(i);
          for_each_entry(view, source(i), [=](Index j, double value) {
            out[j] = to_single((value - origin[j]) * factors[j]);
          });
          squared_norms_[i] = dot(out, out, features());
        }
      }
    });
  });
  slack_ = slack_of(std::ranges::max(longest));
}

Matrix<double> Points::pick(RowList positions) const {
  Matrix<double> picked(std::ssize(positions), features());
  for (Index k = 0; k < picked.rows(); ++k) read_row(table_, source(positions[k]), picked.row(k));
  return picked;
}

}  // namespace dmx
