#include "svm/kernel_cache.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace dmx::svm {
namespace {

// So few terms are summed in T before their sum goes on in double.
constexpr Index terms_at_once = 12;
// Rows in a tile when the features are many: enough to pay for reading the packed columns.
constexpr Index long_strip_rows = 96;
// Residuals that one task updates from cached rows.
constexpr Index residuals_per_task = 2048;
constexpr double l2_cache_bytes = 1e6;
// Beyond that size, a kernel row takes about so many times longer alone than in a tile.
constexpr Index lone_row_slowdown = 8;
// Estimates of `Work`: for a kernel value, beyond its inner product, and for using a cached one.
constexpr double evaluation_work = 32;
constexpr double cached_value_work = 8;

// residuals -= the sum over k of steps[k] times the `count` values at `row_of(k)`.
template <class T, class RowOf>
void subtract_rows(std::span<const double> steps, RowOf row_of, Index count, double* residuals) {
  for (Index first = 0; first < std::ssize(steps); first += terms_at_once) {
    const Index terms = std::min(terms_at_once, std::ssize(steps) - first);
    double unit = 0;
    for (Index k = 0; k < terms; ++k) unit = std::max(unit, std::abs(steps[first + k]));
    std::array<const T*, terms_at_once> rows;
    std::array<T, terms_at_once> factors;
    for (Index k = 0; k < terms_at_once; ++k) {
      rows[k] = row_of(first + std::min(k, terms - 1));
      factors[k] = k < terms ? static_cast<T>(steps[first + k] / unit) : T{};
    }
    for (Index j = 0; j < count; ++j) {
      T sum = 0;
#pragma GCC unroll 12
      for (Index k = 0; k < terms_at_once; ++k) sum += factors[k] * rows[k][j];
      residuals[j] -= unit * sum;
    }
  }
}

}  // namespace

template <class T>
void KernelCache<T>::assign(std::vector<Index> rows) {
  reset(data_.source_rows(std::move(rows)));
}

template <class T>
void KernelCache<T>::reset(std::vector<Index> rows) {
  lone_rows_ = 0;
  rows_ = std::move(rows);
  columns_.clear();
  left_is_all_ = false;
  owners_.clear();
  slot_of_.assign(size(), missing);
  last_use_.assign(size(), 0);
}

template <class T>
void KernelCache<T>::shrink(RowList positions) {
  const Index old_stride = stride();
  const std::vector<Index> old_slots = pick(slot_of_, positions);
  std::vector<Index> new_owners(owners_.size(), missing);
  for (Index i = 0; i < std::ssize(positions); ++i) {
    if (old_slots[i] != missing) new_owners[old_slots[i]] = i;
  }
  std::vector<Index> last_use = pick(last_use_, positions);
  reset(pick(rows_, positions));
  last_use_ = std::move(last_use);

  // In this order each value moves toward the front, onto one that has been read.
  for (Index old = 0; old < std::ssize(new_owners); ++old) {
    if (new_owners[old] == missing) continue;
    const T* from = store_.data() + old * old_stride;
    T* to = slot(std::ssize(owners_));
    for (Index j = 0; j < size(); ++j) to[j] = from[positions[j]];
    claim(new_owners[old], std::ssize(owners_));
  }
}

template <class T>
Index KernelCache<T>::capacity() const {
  const double rows = bytes_ / static_cast<double>(sizeof(T) * stride());
  return static_cast<Index>(std::min(rows, static_cast<double>(size())));
}

template <class T>
bool KernelCache<T>::fits_l2() const {
  return static_cast<double>(size()) * data_.value_products() * sizeof(T) <= l2_cache_bytes;
}

template <class T>
T* KernelCache<T>::claim(Index i, Index number) {
  if (owners_.empty() && store_.size() < capacity() * stride()) {
    store_ = {};
    store_ = Matrix<T>(capacity(), stride());
  }
  if (number == std::ssize(owners_)) {
    owners_.push_back(i);
  } else {
    slot_of_[std::exchange(owners_[number], i)] = missing;
  }
  slot_of_[i] = number;
  std::fill(slot(number) + size(), slot(number) + stride(), T{});
  return slot(number);
}

template <class T>
void KernelCache<T>::prepare(RowList rows) {
  if (columns_.empty())
    columns_ = pack_columns<T>(data_.source_space(), data_.source_table(), rows_, job_);
  left_.assign(data_.source_table(), rows);
  left_.index_zeros();
  left_is_all_ = false;
}

// A lone row has too little work to be cut into blocks, where that can be avoided.
template <class T>
void KernelCache<T>::prepare_all() {
  left_.assign(data_.source_table(), rows_);
  left_.index_zeros();
  left_is_all_ = true;
  const Blocks blocks{size(), data_.source_space().sparse ? block_cols : size()};
  row_columns_.resize(blocks.count());
  for (Index b = 0; b < blocks.count(); ++b) row_columns_[b].assign(left_, blocks[b]);
}

template <class T>
const T* KernelCache<T>::row(Index i) {
  if (slot_of_[i] != missing) return slot(slot_of_[i]);
  // Once lone rows have cost as much as tiles of all the others would, those follow.
  if (!fits_l2() && lone_row_slowdown * ++lone_rows_ > size() - loaded()) {
    row_columns_.clear();
    load(sequence(size()));
    return slot(slot_of_[i]);
  }
  if (!left_is_all_) prepare_all();
  T* const values = claim(i, std::ssize(owners_));
  T* out = values;
  for (const KernelColumns<T>& block : row_columns_) {
    block.evaluate(left_, {i, 1}, {out, 1, block.size()});
    out += block.size();
  }
  return values;
}

// Calls `visit(strip, first column, tile)` for some rows of the source table. One thread has all
// tiles of a column, in order.
template <class T>
template <class Visit>
void KernelCache<T>::for_each_tile(RowList rows, Visit visit) {
  if (rows.empty()) return;
  prepare(rows);
  const Blocks strips{left_.size(), data_.source_space().features <= short_product
                                        ? terms_at_once
                                        : long_strip_rows};
  const int members =
      team_size(job_, std::ssize(columns_),
                Work(strips.total, size(), data_.value_products() + evaluation_work));
  Matrix<T> tiles(members * strips.size, block_cols);
  run_team(job_, members, std::ssize(columns_), [&](Index block, int member) {
    for (Index s = 0; s < strips.count(); ++s) {
      const auto tile =
          tiles.view().block(member * strips.size, 0, strips[s].count, columns_[block].size());
      columns_[block].evaluate(left_, strips[s], tile);
      visit(strips[s], block * block_cols, tile);
    }
  });
}

template <class T>
void KernelCache<T>::load(RowList positions) {
  ++loads_;
  std::vector<Index> wanted;
  for (const Index i : positions) {
    last_use_[i] = loads_;
    if (slot_of_[i] == missing) wanted.push_back(i);
  }
  const Index vacant = std::min<Index>(capacity() - std::ssize(owners_), std::ssize(wanted));
  std::vector<Index> slots = sequence(std::ssize(owners_));
  const auto evicted = slots.begin() + (std::ssize(wanted) - vacant);
  std::ranges::partial_sort(slots, evicted, {},
                            [&](Index number) { return last_use_[owners_[number]]; });
  for (Index k = 0; k < std::ssize(wanted); ++k) {
    claim(wanted[k], k < vacant ? std::ssize(owners_) : slots[k - vacant]);
  }
  for_each_tile(pick(rows_, wanted), [&](Range rows, Index first, ConstView<T> tile) {
    for (Index k = 0; k < rows.count; ++k) {
      std::copy_n(tile.row(k), tile.cols, slot(slot_of_[wanted[rows.first + k]]) + first);
    }
  });
}

template <class T>
void KernelCache<T>::subtract(RowList positions, std::span<const double> steps, double* residuals) {
  if (std::ranges::any_of(positions, [&](Index i) { return slot_of_[i] == missing; })) {
    return subtract_tiles(pick(rows_, positions), steps, residuals);
  }
  parallel_for(job_, Blocks{size(), residuals_per_task},
               Work(positions.size(), size(), cached_value_work), [&](Range cols) {
                 const auto row_of = [&](Index k) {
                   return slot(slot_of_[positions[k]]) + cols.first;
                 };
                 subtract_rows<T>(steps, row_of, cols.count, residuals + cols.first);
               });
}

template <class T>
void KernelCache<T>::subtract_others(std::vector<Index> rows, std::span<const double> steps,
                                     double* residuals) {
  subtract_tiles(data_.source_rows(std::move(rows)), steps, residuals);
}

template <class T>
void KernelCache<T>::subtract_tiles(RowList rows, std::span<const double> steps,
                                    double* residuals) {
  for_each_tile(rows, [&](Range strip, Index first, ConstView<T> tile) {
    const auto row_of = [&](Index k) { return tile.row(k); };
    subtract_rows<T>(steps.subspan(strip.first, strip.count), row_of, tile.cols, residuals + first);
  });
}

template class KernelCache<float>;
template class KernelCache<double>;

}  // namespace dmx::svm
