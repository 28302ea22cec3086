#include "kernels/kernel_columns.hpp"

#include "base/checks.hpp"
#include "simd/elementwise.hpp"

namespace dmx {
namespace {

using Kind = Kernel::Kind;

template <class T>
void require_finite_tile(ConstView<T> tile) {
  simd::Vector<T> zero_or_nan{};
  for (Index i = 0; i < tile.rows; ++i) {
    const T* row = tile.row(i);
    simd::for_each_vector<T>(tile.cols, [&](auto get, auto) { zero_or_nan += get(row) * T{}; });
  }
  require(simd::sum(zero_or_nan) == 0, kernel_overflows);
}

template <class T>
void look_up(const KernelRows<T>& rows, Range range, RowList columns, MatrixView<T> out) {
  rows.table().visit([&](const auto& view) {
    if constexpr (requires { view(0, 0); }) {
      for (Index i = 0; i < out.rows; ++i) {
        const Index row = rows.positions()[range.first + i];
        for (Index j = 0; j < out.cols; ++j) out(i, j) = static_cast<T>(view(row, columns[j]));
      }
    } else {
      refuse("a precomputed kernel matrix must be dense: sparse input is not supported");
    }
  });
}

}  // namespace

template <class T>
void KernelColumns<T>::assign(const KernelRows<T>& source, Range range) {
  size_ = range.count;
  if (source.space().is_precomputed()) {
    const auto first = source.positions().begin() + range.first;
    positions_.assign(first, first + range.count);
    return;
  }
  const std::vector<Term>& terms = source.space().kernel.terms();
  bool needs_plain = false;
  for (Index t = 0; t < std::ssize(terms); ++t) {
    if (terms[t].column_gammas.empty()) {
      needs_plain = needs_plain || traits_of(terms[t].kind).operands == 0;
    } else {
      weighted_.resize(terms.size());
      weighted_[t].assign(source.weighted(t), range);
    }
  }
  if (needs_plain) plain_.assign(source.plain(), range);
}

template <class T>
void KernelColumns<T>::evaluate(const KernelRows<T>& rows, Range range, MatrixView<T> out) const {
  const KernelSpace& space = rows.space();
  if (space.is_precomputed()) return look_up(rows, range, positions_, out);

  // A short product is over while its part of the tile is in the first-level cache. A long one
  // needs many rows to pay for reading the columns.
  const Blocks parts{range.count, space.features <= short_product ? 12 : block_cols};
  const Term& last = space.kernel.terms().back();
  const bool bounded = traits_of(last.kind).decays;
  for (Index p = 0; p < parts.count(); ++p) {
    const Range part = parts[p];
    const MatrixView<T> tile = out.middle_rows(part.first, part.count);
    evaluate(&last, rows, {range.first + part.first, part.count}, tile);
    if (!bounded) require_finite_tile<T>(tile);
  }
}

// Evaluates the kernel that ends at the term `last`, and gives that kernel's first term.
template <class T>
auto KernelColumns<T>::evaluate(const Term* last, const KernelRows<T>& rows, Range range,
                                MatrixView<T> out) const -> const Term* {
  if (!last->column_gammas.empty()) {
    const Index t = last - rows.space().kernel.terms().data();
    weighted_[t].evaluate(*last, rows.weighted(t), range, out);
    return last;
  }
  if (traits_of(last->kind).operands == 0) {
    plain_.evaluate(*last, rows.plain(), range, out);
    return last;
  }
  const Term* first = evaluate(last - 1, rows, range, out);
  if (last->kind == Kind::scaled) {
    apply_to_tile(out, [factor = static_cast<T>(last->constant)](auto v) { return factor * v; });
    return first;
  }
  Matrix<T> other(out.rows, out.cols);
  first = evaluate(first - 1, rows, range, other);
  const bool add = last->kind == Kind::sum;
  for (Index i = 0; i < out.rows; ++i) {
    simd::for_each_vector<T>(out.cols, [&](auto get, auto put) {
      const auto a = get(out.row(i));
      const auto b = get(other.row(i));
      put(out.row(i), add ? a + b : a * b);
    });
  }
  return first;
}

template <class T>
std::vector<KernelColumns<T>> pack_columns(const KernelSpace& space, const Table& table,
                                           RowList rows, const Job& job) {
  const Blocks blocks{std::ssize(rows), block_cols};
  std::vector<KernelColumns<T>> packed(blocks.count());
  const int members = team_size(job, blocks.count(), Work(blocks.total, row_cost(table) + 8, 32));
  std::vector<KernelRows<T>> prepared(members, KernelRows<T>(space));
  run_team(job, members, blocks.count(), [&](Index block, int member) {
    prepared[member].assign(table, rows.subspan(blocks[block].first, blocks[block].count));
    packed[block].assign(prepared[member], prepared[member].all());
  });
  return packed;
}

template class KernelColumns<float>;
template class KernelColumns<double>;
template std::vector<KernelColumns<float>> pack_columns(const KernelSpace&, const Table&, RowList,
                                                        const Job&);
template std::vector<KernelColumns<double>> pack_columns(const KernelSpace&, const Table&, RowList,
                                                         const Job&);

}  // namespace dmx
