#include "kernels/gram.hpp"

#include <algorithm>
#include <vector>

#include "base/checks.hpp"
#include "base/columns.hpp"
#include "kernels/kernel_columns.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

constexpr Index packed_bytes = 32 << 20;   // Of columns, at a time.
constexpr Index prepared_bytes = 2 << 20;  // Of rows, for each thread.

Index depth(const KernelSpace& space, const Table& table) {
  if (space.is_precomputed()) return 1;
  const auto is_weighted = [](const Kernel::Term& term) { return !term.column_gammas.empty(); };
  const Index copies = std::max<Index>(std::ranges::count_if(space.kernel.terms(), is_weighted), 1);
  return copies * (space.sparse ? 8 * row_cost(table) : space.features);
}

// How many rows fit in `bytes`: a multiple of `step` if that many do.
Index rows_within(Index bytes, Index row_depth, Index step) {
  const Index rows = std::max<Index>(bytes / (8 * (row_depth + 1)), 1);
  return rows < step ? rows : rows / step * step;
}

// Visits all tiles or, of one selection with itself, those on and above the diagonal.
void walk_tiles(const KernelSpace& space, const Selection& left, const Selection& right,
                bool upper_only, const Job& job, const TileVisitor& visit) {
  const Index cost = depth(space, right.table);
  Index chunk_size = rows_within(packed_bytes, cost, block_cols);
  Index strip_size = std::min(rows_within(prepared_bytes, depth(space, left.table), 6), block_cols);
  if (upper_only) {  // Tiles must be square.
    chunk_size = std::max(chunk_size, block_cols);
    strip_size = block_cols;
  }
  const Blocks chunks{right.size(), chunk_size};
  const double pairs = static_cast<double>(left.size()) * static_cast<double>(right.size());
  Stage stage(job, "evaluating the kernel", upper_only ? pairs / 2 : pairs);

  for (Index c = 0; c < chunks.count(); ++c) {
    const Range chunk = chunks[c];
    const auto packed = pack_columns<double>(space, right.table, right.part(chunk).rows, job);
    const Blocks strips{upper_only ? chunk.end() : left.size(), strip_size};
    const int members = team_size(job, strips.count(), Work(strips.total, chunk.count, cost + 32));
    std::vector<KernelRows<double>> prepared(members, KernelRows<double>(space));
    const Index tile_rows = std::min(strips.total, strips.size);
    Matrix<double> tiles(members * tile_rows, block_cols);

    run_team(job, members, strips.count(), [&](Index strip, int member) {
      const Range rows = strips[strip];
      KernelRows<double>& own = prepared[member];
      own.assign(left.table, left.part(rows).rows);
      if (packed.size() > 2) own.index_zeros();
      for (Index block = 0; block < std::ssize(packed); ++block) {
        const Range cols{chunk.first + block * block_cols, packed[block].size()};
        if (upper_only && cols.first < rows.first) continue;
        if (block % 16 == 15) job.checkpoint();
        const auto tile = tiles.view().block(member * tile_rows, 0, rows.count, cols.count);
        packed[block].evaluate(own, own.all(), tile);
        if (upper_only && cols.first == rows.first) {
          for (Index i = 0; i < rows.count; ++i) tile(i, i) = own.self_kernel(i);
          mirror_upper(tile);
        }
        visit(rows, cols, tile);
        stage.advance(static_cast<double>(rows.count * cols.count));
      }
    });
  }
}

template <class T>
void place(ConstView<double> tile, Range rows, Range cols, Matrix<T>& matrix) {
  copy(tile, matrix.view().block(rows.first, cols.first, rows.count, cols.count));
}

// The defaults of scikit-learn's pairwise kernels.
Kernel with_pairwise_gammas(const Kernel& kernel, Index features) {
  std::vector<Kernel::Term> terms = kernel.terms();
  for (Kernel::Term& term : terms) {
    if (term.kind == Kernel::Kind::chi_squared && !term.gamma) term.gamma = 1;
  }
  return Kernel(std::move(terms)).with_gamma(1 / static_cast<double>(features));
}

template <class T>
Matrix<T> checked_gram(const Table& X, const Table& Y, bool symmetric, const Kernel& kernel,
                       const Context& context) {
  const Job job(context);
  check_table("X", X, job);
  if (!symmetric) check_table("Y", Y, job);
  require(X.cols() == Y.cols(), "X has ", X.cols(), " columns, but Y has ", Y.cols());
  require(!kernel.is(Kernel::Kind::precomputed), "a precomputed kernel is a Gram matrix already");
  check_column_gammas(kernel, X.cols());
  job.require_memory(sizeof(T) * static_cast<double>(X.rows()) * static_cast<double>(Y.rows()),
                     message("a Gram matrix of ", X.rows(), " by ", Y.rows()),
                     "take a block of rows at a time");

  const std::vector<Index> x_rows = sequence(X.rows());
  const std::vector<Index> y_rows = sequence(Y.rows());
  KernelSpace space{.kernel = with_pairwise_gammas(kernel, X.cols()),
                    .features = X.cols(),
                    .sparse = X.is_sparse() || Y.is_sparse()};
  if (kernel.ignores_shifts() && !space.sparse) space.scaling.centre = middle_point(Y, y_rows);

  Matrix<T> matrix(X.rows(), Y.rows());
  walk_tiles(space, {X, x_rows}, {Y, y_rows}, symmetric, job,
             [&](Range rows, Range cols, ConstView<double> tile) {
               place(tile, rows, cols, matrix);
               if (symmetric && cols.first > rows.first) {
                 place(tile.transposed(), cols, rows, matrix);
               }
             });
  if (sizeof(T) < sizeof(double) && !kernel.ignores_shifts()) {
    check_table("the Gram matrix in single precision", matrix, job);
  }
  return matrix;
}

}  // namespace

void for_each_tile(const KernelSpace& space, const Selection& left, const Selection& right,
                   const Job& job, const TileVisitor& visit) {
  walk_tiles(space, left, right, false, job, visit);
}

Matrix<double> kernel_matrix(const KernelSpace& space, const Selection& left,
                             const Selection& right, const Job& job) {
  Matrix<double> matrix(left.size(), right.size());
  for_each_tile(space, left, right, job, [&](Range rows, Range cols, ConstView<double> tile) {
    place(tile, rows, cols, matrix);
  });
  return matrix;
}

Matrix<double> kernel_product(const KernelSpace& space, const Selection& left,
                              const Selection& right, ConstView<double> coefficients,
                              const Job& job) {
  Matrix<double> sums(left.size(), coefficients.cols, 0.0);
  for_each_tile(space, left, right, job, [&](Range rows, Range cols, ConstView<double> tile) {
    multiply<double>(tile, coefficients.middle_rows(cols.first, cols.count),
                     sums.view().middle_rows(rows.first, rows.count), Update::add);
  });
  return sums;
}

double kernel_quadratic_form(const KernelSpace& space, const Selection& rows,
                             std::span<const double> c, const Job& job) {
  std::vector<double> sums(rows.size());
  walk_tiles(space, rows, rows, true, job, [&](Range band, Range cols, ConstView<double> tile) {
    const double copies = cols.first == band.first ? 1 : 2;
    for (Index i = 0; i < band.count; ++i) {
      sums[band.first + i] += copies * dot(tile.row(i), &c[cols.first], cols.count);
    }
  });
  return dot(sums.data(), c.data(), rows.size());
}

Symmetric<double> symmetric_gram(const KernelSpace& space, const Selection& rows, const Job& job) {
  Symmetric<double> matrix(rows.size());
  walk_tiles(space, rows, rows, true, job, [&](Range band, Range cols, ConstView<double> tile) {
    copy(tile, matrix.block(band, cols));
  });
  return matrix;
}

template <class T>
Matrix<T> gram(const Table& X, const Kernel& kernel, const Context& context) {
  return checked_gram<T>(X, X, true, kernel, context);
}

template <class T>
Matrix<T> gram(const Table& X, const Table& Y, const Kernel& kernel, const Context& context) {
  return checked_gram<T>(X, Y, false, kernel, context);
}

template Matrix<float> gram(const Table&, const Kernel&, const Context&);
template Matrix<double> gram(const Table&, const Kernel&, const Context&);
template Matrix<float> gram(const Table&, const Table&, const Kernel&, const Context&);
template Matrix<double> gram(const Table&, const Table&, const Kernel&, const Context&);

}  // namespace dmx
