// A least-recently-used (LRU) cache of rows of the kernel matrix.
#pragma once

#include <span>
#include <vector>

#include "kernels/kernel_columns.hpp"
#include "svm/problem.hpp"

namespace dmx::svm {

/// All positions count within the rows that were assigned or kept last.
template <class T>
class KernelCache {
 public:
  KernelCache(const Data& data, double bytes, const Job& job)
      : data_(data), bytes_(bytes), job_(job), left_(data.source_space()) {}

  /// Starts afresh on these rows of the table.
  void assign(std::vector<Index> rows);
  /// Shrinks the matrix to some ascending positions, and keeps their cached values.
  void shrink(RowList positions);

  Index size() const { return std::ssize(rows_); }
  /// How many rows there is room for.
  Index capacity() const;

  /// How many rows it holds.
  Index loaded() const { return std::ssize(owners_); }
  /// One kernel row at a time is only quick while the rows stay in the second-level cache.
  bool fits_l2() const;

  /// A row, padded with zeros to whole vectors. It must be loaded, unless all rows have room.
  const T* row(Index i);
  /// Computes those of the rows that are missing, and evicts the least recently used.
  void load(RowList positions);

  /// residuals -= steps' times those rows. Rows that are missing are computed, but not kept.
  void subtract(RowList positions, std::span<const double> steps, double* residuals);
  /// The same for any rows of the table.
  void subtract_others(std::vector<Index> rows, std::span<const double> steps, double* residuals);

 private:
  static constexpr Index missing = -1;

  Index stride() const { return round_up(size(), simd::lanes<T>); }
  T* slot(Index number) { return store_.data() + number * stride(); }
  T* claim(Index i, Index number);
  void reset(std::vector<Index> rows);
  void prepare(RowList rows);
  void prepare_all();

  template <class Visit>
  void for_each_tile(RowList rows, Visit visit);
  void subtract_tiles(RowList rows, std::span<const double> steps, double* residuals);

  const Data& data_;
  double bytes_;
  const Job& job_;
  std::vector<Index> rows_;  // Of the source table.
  // Each of these is prepared when it is first needed.
  std::vector<KernelColumns<T>> columns_;      // For many rows at a time.
  std::vector<KernelColumns<T>> row_columns_;  // For one.
  KernelRows<T> left_;
  bool left_is_all_ = false;
  Matrix<T> store_;
  std::vector<Index> slot_of_;
  std::vector<Index> owners_;    // Of each slot in use.
  std::vector<Index> last_use_;  // Of each position, in calls of `load`.
  Index loads_ = 0;
  Index lone_rows_ = 0;  // Computed one at a time.
};

}  // namespace dmx::svm
