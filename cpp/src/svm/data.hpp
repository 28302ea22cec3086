// The training data, as all SVMs of one fit share it.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/rows.hpp"
#include "base/weighted_subset.hpp"
#include "dmx/svm.hpp"
#include "kernels/space.hpp"

namespace dmx::svm {

struct DataOptions {
  const Kernel& kernel;
  DefaultGamma default_gamma;
  SpaceOptions space;
};

/// The kernel between some rows of the table, in double precision.
struct Gram {
  KernelSpace space;  ///< Precomputed.
  Matrix<double> values;
  std::vector<Index> positions;  ///< In the matrix, by row of the table.
};

/// routes.hpp sets the members from `keeps_primal` on. `X` may view one of them, so copy none.
struct Data {
  Table input;
  Table X;  ///< The input or, if `used_columns` has any, only those of its columns.
  KernelSpace space;
  std::vector<double> diagonal = {};  ///< k(x, x) by row of the table, for the rows in the subset.
  std::vector<double> squared_norms = {};  ///< Of the prepared rows, in the same way.
  double kernel_scale = 0;                 ///< The largest of the diagonal, in size.
  double nonzeros = 0;                     ///< Of a prepared row, on average.
  bool fits_float = false;  ///< Whether rows and kernel are in the range of single precision.
  /// So few rows take next to no time, and are solved far beyond `tol`. Every form of a small table
  /// then gives one model to many digits.
  bool is_small = false;
  bool keeps_primal = false;  ///< Whether the model has room for the primal weights.
  std::vector<std::int32_t> used_columns = {};
  std::vector<std::int32_t> renumbered = {};  ///< The column of each entry, counted among those.
  std::optional<Gram> gram = {};              ///< Of the rows of the problems now being solved.

  static Data of(const Table& X, const WeightedSubset& subset, const DataOptions& options,
                 const Job& job);

  bool is_linear() const { return space.kernel.is(Kernel::Kind::linear); }
  /// Whether the primal weight vector is the quickest way to a product with the kernel matrix.
  bool prefers_primal() const {
    constexpr Index few_features = 64;
    return is_linear() && (space.features <= few_features || (keeps_primal && !gram));
  }

  /// Kernel values come from these: the Gram matrix if there is one, or else the rows.
  const KernelSpace& source_space() const { return gram ? gram->space : space; }
  Table source_table() const { return gram ? Table(gram->values) : X; }
  std::vector<Index> source_rows(std::vector<Index> rows) const {
    return gram ? pick(gram->positions, rows) : std::move(rows);
  }
  /// The products that a kernel value takes.
  double value_products() const { return gram ? 0 : nonzeros; }

  /// The cost of one kernel value in single precision. All costs in this folder are estimates in
  /// nanoseconds. The solver chooses its methods by them, and never by the clock, so that every run
  /// makes the same choices.
  double value_cost() const {
    constexpr double per_value = 0.2;
    constexpr double per_nonzero = 0.012;
    return per_value + per_nonzero * value_products();
  }
};

}  // namespace dmx::svm
