// A few rows whose span stands in for a kernel's feature space (Nystrom's method).
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel_solvers/training.hpp"

namespace dmx {

/// The features of a row x are `root` k(rows, x). Their products are the kernel, within the span.
struct Basis {
  KernelSpace space;
  Table X;
  std::vector<Index> rows;  ///< In the order of their choice.
  Matrix<double> root;  ///< The inverse of the Cholesky factor of K(rows, rows): a lower triangle.

  Index size() const { return std::ssize(rows); }
  Selection selection() const { return {X, rows}; }
};

/// Draws up to `count` rows. Given a basis, it gives that one's rows and up to `count` that lie
/// outside its span, or nothing if none does.
using DrawCandidates = std::function<std::optional<Training>(Index count, const Basis* known)>;

/// How many rows a basis is chosen among.
inline Index candidates_for(Index rank) {
  return std::max<Index>(4 * rank, 1024);
}

/// `rank` of `rows` rows, or fewer if those span them all.
Basis choose_basis(const DrawCandidates& draw, Index rank, Index rows, std::uint64_t seed,
                   const Job& job);

/// The same for a subset in memory, after checking the rank and the memory that a fit of so many
/// outputs needs.
Basis choose_basis(const Training& training, Index rank, Index outputs, std::uint64_t seed,
                   const Job& job);

/// The subset's weights, with zero for each row that lies in the span.
std::vector<double> weights_outside(const Basis& basis, const Table& X,
                                    const WeightedSubset& subset, const Job& job);

/// Puts the rows of a basis, and of its coefficients, in rising order of `position(row)`.
std::vector<Index> sort_terms(const Basis& basis, Matrix<double>& coefficients,
                              const std::function<Index(Index)>& position = std::identity{});

struct FitSize {
  Index rows;  ///< That are in memory.
  Index cols;
  Index outputs;
};

void check_rank(Index rank, const Kernel& kernel);
void require_rank_memory(Index rank, FitSize size, const Job& job);

/// What to do about an exact fit that is too large. It names a rank that fits, if one does.
std::string remedy_by_rank(FitSize size, std::string_view other_fit, const Job& job);

}  // namespace dmx
