// The Householder reflection (Householder, 1958). Entries must be far from overflow, and those
// under 1e-140 count as zero.
#pragma once

#include <cmath>

#include "linalg/vector.hpp"

namespace dmx {

/// Turns (head, tail) into (its length, 0), up to sign.
class Reflection {
 public:
  Reflection() = default;
  Reflection(double& head, const double* tail, Index count) : tail_(tail), count_(count) {
    const double squares = dot(tail, tail, count);
    if (squares < 1e-280) return;
    const double length = -std::copysign(std::sqrt(head * head + squares), head);
    lead_ = head - length;
    factor_ = -1 / (length * lead_);
    head = length;
  }

  void apply(double& head, double* tail) const {
    const double amount = (head * lead_ + dot(tail_, tail, count_)) * factor_;
    head -= amount * lead_;
    add_scaled(tail, -amount, tail_, count_);
  }

 private:
  const double* tail_ = nullptr;
  Index count_ = 0;
  double lead_ = 0;
  double factor_ = 0;
};

}  // namespace dmx
