// One-vs-one multiclass classification, with a binary SVM for each pair of classes: its layout,
// which is LIBSVM's, and how it decides.
//
// The support vectors are grouped by class, and each has a dual coefficient for each other class.
// The outputs are the binary SVMs' scores, in the order of `class_pairs`.
#pragma once

#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "dmx/types.hpp"

namespace dmx {

struct ClassPair {
  Index first;
  Index second;
};

/// (0, 1), (0, 2), ... (1, 2), ...
std::vector<ClassPair> class_pairs(Index classes);

/// The column of the coefficients that holds a class's binary SVM against another.
constexpr Index opponent_column(Index own, Index other) {
  return other < own ? other : other - 1;
}

/// The sign of a score that favours the first class of its pair. A lone pair has the sign of every
/// other binary classifier, and more have scikit-learn's.
constexpr double first_class_sign(Index classes) {
  return classes == 2 ? -1 : 1;
}

/// Adds to `scores` the terms of a tile of the kernel, whose columns are the basis rows `terms`.
void add_one_vs_one_terms(ConstView<double> tile, Range terms, ConstView<double> coefficients,
                          std::span<const Index> class_starts, MatrixView<double> scores);

/// Max-wins voting among three or more classes. With `scored`, each count moves by less than a
/// third, toward the sum of the class's scores.
Matrix<double> count_votes(ConstView<double> scores, Index classes, bool scored);

/// Pairwise coupling (the second method of Wu, Lin and Weng, 2004): the class probabilities that
/// agree best with the pairwise ones. `sigmoids` has the slope and intercept of each pair's Platt
/// scaling.
Matrix<double> pairwise_coupling(ConstView<double> scores, Index classes,
                                 ConstView<double> sigmoids, const Job& job);

}  // namespace dmx
