// Rows of a table, copied into the form in which a kernel reads them.
#pragma once

#include <string_view>
#include <vector>

#include "base/parallel.hpp"
#include "base/rows.hpp"
#include "kernels/space.hpp"
#include "kernels/traits.hpp"
#include "linalg/nonzeros.hpp"

namespace dmx {

constexpr std::string_view kernel_overflows =
    "the kernel overflows or is undefined on these rows: rescale the columns, or lower gamma or "
    "degree (a fractional degree needs gamma <x, y> + coef0 >= 0)";

/// Centred and scaled rows, dense or sparse as their space is.
template <class T>
struct RowCopy {
  bool is_sparse = false;
  Index features = 0;
  Matrix<T> dense_rows;
  Nonzeros<T> nonzeros;
  SparseRows<T> sparse_rows;
  std::vector<T> squared_norms;

  ConstView<T> dense() const { return {dense_rows.data(), std::ssize(squared_norms), features}; }
  CsrView<T> sparse() const { return sparse_rows.view(features); }
  Table table() const { return is_sparse ? Table(sparse()) : Table(dense()); }
};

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
  void index_zeros();

  const KernelSpace& space() const { return *space_; }
  Index size() const { return std::ssize(positions_); }
  Range all() const { return {0, size()}; }
  /// Where each row stands in its table.
  const std::vector<Index>& positions() const { return positions_; }
  const Table& table() const { return table_; }

  ConstView<T> dense() const { return plain_.dense(); }
  CsrView<T> sparse() const { return plain_.sparse(); }
  Table prepared() const { return plain_.table(); }
  const std::vector<T>& squared_norms() const { return plain_.squared_norms; }
  const RowCopy<T>& plain() const { return plain_; }
  /// For a term with a gamma for each column, by its position in the kernel: the rows with their
  /// columns shrunk, so that the largest gamma serves for all.
  const RowCopy<T>& weighted(Index term) const { return weighted_[term]; }
  /// How many products it takes to pair all rows with one column, if zeros are skipped.
  Index products_per_column() const {
    return space_->sparse ? std::ssize(sparse().values) : Nonzeros<T>::products(dense());
  }

  /// k(x, x) for row i, free of the rounding in the distance of a row from itself.
  double self_kernel(Index i) const;

 private:
  void fill(RowCopy<T>& copy, const Kernel::Term* weighing, const Job* job) const;
  template <class View>
  void fill_dense(RowCopy<T>& copy, const View& table, const double* factors, const Job* job) const;
  double self_kernel(const Kernel::Term*& term, Index i) const;
  double self_measure(Measure measure, Index i) const;

  const KernelSpace* space_;
  Table table_ = ConstView<double>{};
  std::vector<Index> positions_;
  RowCopy<T> plain_;
  std::vector<RowCopy<T>> weighted_;
};

}  // namespace dmx
