// What a Gaussian process is told of its rows: a value and a precision for each. For least squares
// those are the targets and the noise. For classes they are the sites of expectation propagation
// (EP; Minka, 2001), which stand in for a probit likelihood (Rasmussen and Williams, 2006, section
// 3.6). A row's cavity is the prediction for it without its site: leave-one-out.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "base/rows.hpp"

namespace dmx::auto_kernel {

/// What a member of the blend is fitted to.
struct Outcomes {
  bool is_probit = false;
  /// A column for each score. For the probit they are 1 and -1, and otherwise standardised.
  Matrix<double> targets;
  std::vector<double> weights;
  /// How many independent rows each stands for. Leave-one-out drops one of them.
  std::vector<double> counts;

  Index rows() const { return targets.rows(); }
  Index scores() const { return targets.cols(); }
  Outcomes part(RowList positions) const;
};

/// Normal distributions, a row of them for each row. `precisions` has one column that all scores
/// share, or one for each.
struct Normals {
  Matrix<double> means;
  Matrix<double> precisions;

  /// The scores that share each column of `precisions`.
  Blocks systems() const { return {means.cols(), means.cols() / precisions.cols()}; }
  Normals part(RowList rows) const { return {pick_rows(means, rows), pick_rows(precisions, rows)}; }
};

Normals gaussian_sites(const Outcomes& outcomes, double noise);

/// The sites that match the moments of each cavity times its probit likelihood.
Normals probit_sites(const Outcomes& outcomes, const Normals& cavities);

/// Cavities under which the classes have these probabilities.
Normals probit_cavities(Matrix<double> probabilities);

/// Moves `sites` a share of the way to `target`, in their natural parameters.
void move_sites(Normals& sites, const Normals& target, double share);

/// With S the roots of the precisions and B = I + S K S: from the solution a of B a = S means and
/// the diagonal of the inverse of B, writes the cavities of one system of `rows`.
template <class T>
void write_cavities(const Normals& sites, Index system, Range rows, ConstView<T> solution,
                    std::span<const double> inverse_diagonal, double amplitude, Normals& cavities) {
  const Range scores = sites.systems()[system];
  for (Index i = 0; i < rows.count; ++i) {
    const Index row = rows.first + i;
    const double precision = sites.precisions(row, system);
    for (Index c = 0; c < scores.count; ++c) {
      cavities.means(row, scores.first + c) =
          sites.means(row, scores.first + c) -
          solution(i, c) / (std::sqrt(precision) * inverse_diagonal[i]);
    }
    // Rounding may take a variance outside what the prior allows.
    const double variance = (1 / inverse_diagonal[i] - 1) / precision;
    cavities.precisions(row, system) = 1 / std::clamp(variance, 1e-14 * amplitude, 2 * amplitude);
  }
}

/// From the cavities of the points to those of the rows, each of which leaves out one of its count.
/// `point_sites` are the products of their rows' sites.
Normals row_cavities(const Normals& point_cavities, const Normals& point_sites,
                     RowList point_of_row, const Normals& sites, std::span<const double> counts);

}  // namespace dmx::auto_kernel
