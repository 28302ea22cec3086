// What every kernel fit starts from.
#pragma once

#include <string_view>

#include "base/sample.hpp"
#include "kernels/gram.hpp"
#include "kernels/space.hpp"

namespace dmx {

struct Training {
  Table X;
  Sample sample;
  KernelSpace space;

  Index size() const { return sample.size(); }
  Selection rows() const { return {X, sample.rows}; }
};

/// Checks a table that must be dense, and gives its rows of positive weight.
Sample dense_sample(const Table& X, Weights weights, const Job& job);

/// Refuses a kernel that is known to be indefinite. `method` names what cannot take it.
void require_definite(const Kernel& kernel, std::string_view method);

[[noreturn]] void refuse_indefinite_matrix();

}  // namespace dmx
