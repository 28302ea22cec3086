// What every kernel fit starts from.
#pragma once

#include <string_view>

#include "base/weighted_subset.hpp"
#include "kernels/gram.hpp"
#include "kernels/space.hpp"

namespace dmx {

struct Training {
  Table X;
  WeightedSubset subset;
  KernelSpace space;

  Index size() const { return subset.size(); }
  Selection rows() const { return {X, subset.rows}; }
};

/// Checks a table that must be dense, and gives its rows of positive weight.
WeightedSubset dense_subset(const Table& X, Weights weights, const Job& job);

/// The kernel with its additive chi-squared terms in their positive semi-definite form. Refuses one
/// that is still known to be indefinite: `method` names what cannot take it.
[[nodiscard]] Kernel definite_form(const Kernel& kernel, std::string_view method);

[[noreturn]] void refuse_indefinite_matrix();

}  // namespace dmx
