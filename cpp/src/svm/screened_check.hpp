// The last KKT check of SMO in single precision. It reconstructs in double precision the gradient
// of only those rows whose violation rounding could have hidden, and measures that rounding on
// them.
#pragma once

#include <vector>

#include "svm/active_set.hpp"
#include "svm/solver.hpp"

namespace dmx::svm {

class ScreenedCheck {
 public:
  /// It is off from the start unless it is `wanted`, and the problem suits it.
  ScreenedCheck(SolverState& state, bool wanted);

  /// After a few failures it is off, and all rows must be checked.
  bool is_on() const { return checks_left_ > 0; }
  void turn_off() { checks_left_ = 0; }

  /// All rows must be active. `rounding` is the likely error that their residuals have gained since
  /// the last check. It corrects those that it checks and, if they pass, completes the solution.
  bool passes(ActiveSet& active, const std::vector<double>& beta, double rounding);

 private:
  std::vector<Index> doubtful_rows(const ActiveSet& active) const;

  SolverState& state_;
  int checks_left_ = 0;
  double width_ = 0;  // Rows within this distance of a violation are checked.
};

}  // namespace dmx::svm
