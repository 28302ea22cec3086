// A classifier with a machine for each pair of classes: how it is laid out, and how it decides.
//
// Its basis is grouped by class, and a row of the basis has a coefficient for each other class.
// The outputs are the pairs' scores, in the order of `class_pairs`.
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

/// The column of the coefficients that holds a class's machine against another.
constexpr Index opponent_column(Index own, Index other) {
  return other < own ? other : other - 1;
}

/// The sign of a score that favours the first class of its pair. A lone pair has the sign of every
/// other classifier of two classes, and more have scikit-learn's.
constexpr double first_class_sign(Index classes) {
  return classes == 2 ? -1 : 1;
}

/// Adds to `scores` the terms of a tile of the kernel, whose columns are the basis rows `terms`.
void add_pair_terms(ConstView<double> tile, Range terms, ConstView<double> coefficients,
                    std::span<const Index> class_starts, MatrixView<double> scores);

/// The pairs that each of three or more classes wins. With `scored`, each count moves by less than
/// a third, toward the sum of the class's scores.
Matrix<double> count_votes(ConstView<double> scores, Index classes, bool scored);

/// The class probabilities that agree best with those of the pairs (the second method of Wu, Lin
/// and Weng, JMLR 5, 2004). `sigmoids` has a slope and a shift for each pair.
Matrix<double> couple(ConstView<double> scores, Index classes, ConstView<double> sigmoids,
                      const Job& job);

}  // namespace dmx
