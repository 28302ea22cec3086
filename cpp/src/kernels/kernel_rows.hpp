// Rows of a table, copied into the form in which a kernel reads them.
#pragma once

#include <string_view>
#include <vector>

#include "base/parallel.hpp"
#include "base/rows.hpp"
#include "kernels/space.hpp"
#include "linalg/nonzeros.hpp"

namespace dmx {

constexpr std::string_view kernel_overflows =
    "the kernel overflows or is undefined on these rows: rescale the columns, or lower gamma or "
    "degree (a fractional degree needs gamma <x, y> + coef0 >= 0)";

/// The space must outlive this object, and so must the table of a precomputed kernel.
template <class T>
class KernelRows {
 public:
  explicit KernelRows(const KernelSpace& space) : space_(&space) {}
  KernelRows(const KernelSpace& space, const Table& table, RowList rows) : space_(&space) {
    assign(table, rows);
  }

  /// Keeps the memory of earlier rows. So many that they take long need the `job`, to be cancelled.
  void assign(const Table& table, RowList rows, const Job* job = nullptr);

  /// Worth its time before these rows meet many columns.
  void index_zeros() {
    if (!space_->sparse && !space_->is_precomputed()) nonzeros_.assign(dense());
  }

  const KernelSpace& space() const { return *space_; }
  Index size() const { return std::ssize(positions_); }
  Range all() const { return {0, size()}; }

  /// Where each row stands in its table.
  const std::vector<Index>& positions() const { return positions_; }
  const Table& table() const { return table_; }
  ConstView<T> dense() const { return {dense_.data(), size(), space_->features}; }
  const Nonzeros<T>& nonzeros() const { return nonzeros_; }
  CsrView<T> sparse() const { return sparse_.view(space_->features); }
  Table prepared() const { return space_->sparse ? Table(sparse()) : Table(dense()); }
  const std::vector<T>& squared_norms() const { return squared_norms_; }

  /// How many products it takes to pair all rows with one column, if zeros are skipped.
  Index products_per_column() const {
    return space_->sparse ? std::ssize(sparse_.values) : Nonzeros<T>::products(dense());
  }

  /// k(x, x) for row i, free of the rounding in the distance of a row from itself.
  double self_kernel(Index i) const;

 private:
  template <class View>
  void prepare_dense(const View& table, const Job* job);

  const KernelSpace* space_;
  Table table_ = ConstView<double>{};
  std::vector<Index> positions_;
  Matrix<T> dense_;
  Nonzeros<T> nonzeros_;
  SparseRows<T> sparse_;
  std::vector<T> squared_norms_;
};

}  // namespace dmx
