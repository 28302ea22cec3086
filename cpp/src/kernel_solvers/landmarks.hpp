// The Nystroem approximation (Williams and Seeger, 2001): with m landmark rows L, the kernel matrix
// is replaced by K(X, L) K(L, L)^-1 K(L, X), whose rank is at most m. The landmarks are the pivots
// of a randomly pivoted Cholesky factorisation of a weighted subsample.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel_solvers/training.hpp"

namespace dmx {

/// The Nystroem features of a row x are `whitening` k(rows, x). Their dot products are the kernel,
/// projected on the landmarks' span.
struct Landmarks {
  KernelSpace space;
  Table X;
  std::vector<Index> rows;  ///< In the order of their choice.
  /// The inverse of the Cholesky factor of K(rows, rows): lower triangular.
  Matrix<double> whitening;
  /// If set, the kernel is linear, and a row's features are its products with these orthonormal
  /// rows (row_space.hpp). Those products then take the place of its kernel values.
  Matrix<double> axes = {};
  /// With axes, about the mean of the features. They are summed relative to it, so that a narrow
  /// column far from 0 keeps its variance.
  std::vector<double> origin = {};

  bool has_axes() const { return axes.size() > 0; }
  /// The features are the kernel values times this.
  Matrix<double> feature_map() const;
  Index size() const { return std::ssize(rows); }
  Selection selection() const { return {X, rows}; }
};

/// Draws up to `count` rows. Given landmarks, it gives those and up to `count` rows that lie
/// outside their span, or nothing if none does.
using DrawCandidates = std::function<std::optional<Training>(Index count, const Landmarks* known)>;

/// How many rows the landmarks are chosen among.
inline Index candidates_for(Index rank) {
  return std::max<Index>(4 * rank, 1024);
}

/// Whether the fit can take landmarks that have axes, as one by `NystroemSystem` can.
enum class Axes : std::uint8_t { never, allowed };

/// `rank` of `rows` rows, or fewer if those span them all.
Landmarks choose_landmarks(const DrawCandidates& draw, Index rank, Index rows, std::uint64_t seed,
                           const Job& job, Axes axes);

/// Whether a linear kernel's landmarks should have axes: if its columns are graded, or so few that
/// the fit is then exact at little cost.
bool needs_axes(const Training& candidates, Index rank, const Job& job);

/// The same for a subset in memory, after checking the rank and the memory that a fit of so many
/// outputs needs.
Landmarks choose_landmarks(const Training& training, Index rank, Index outputs, std::uint64_t seed,
                           const Job& job, Axes axes = Axes::never);

/// The subset's weights, with zero for each row that lies in the span.
std::vector<double> weights_outside_span(const Landmarks& landmarks, const Table& X,
                                         const WeightedSubset& subset, const Job& job);

/// Puts the landmarks, and the rows of their coefficients, in rising order of `position(row)`.
std::vector<Index> sort_landmarks(const Landmarks& landmarks, Matrix<double>& coefficients,
                                  const std::function<Index(Index)>& position = std::identity{});

struct FitSize {
  Index rows;  ///< That are in memory.
  Index cols;
  Index outputs;
};

void check_rank(Index rank);
Kernel nystroem_kernel(const Kernel& kernel);
void require_nystroem_memory(Index rank, FitSize size, const Job& job);

/// The advice for an exact fit that is too large: a rank that fits in memory, if one does.
std::string suggest_rank(FitSize size, std::string_view other_fit, const Job& job);

}  // namespace dmx
