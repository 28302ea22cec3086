// One fitted machine, and the steps that every kind of fit takes before and after the solver.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dmx/svm.hpp"
#include "svm/solver.hpp"

namespace dmx::svm {

/// What is kept of a solution.
struct Machine {
  std::vector<Index> support;  ///< Rows of the table.
  std::vector<double> coefficients;
  std::vector<double> plane;
  double offset = 0;
  double gap = 0;
  double objective = 0;
  double margin = 0;
  Index iterations = 0;
  Termination termination = Termination::converged;

  static Machine of(const Problem& problem, const Solution& solution);
};

/// Checks X, the weights and the solver's options, and gives the rows of positive weight.
WeightedSubset checked_sample(const Table& X, Weights weights, const SvmSolverOptions& options,
                              const Job& job);

/// C may be infinite.
void check_price(double C);

/// The options for one of `ways` machines that are solved at a time, after making sure of memory.
SvmSolverOptions share_memory(const Data& data, Index rows, Index ways, SvmSolverOptions options,
                              const Job& job);

/// Makes the multipliers of an earlier fit a start for this problem.
void adapt_start(const Problem& problem, std::span<double> beta);

/// The multipliers of an earlier model with one output, adapted. Any other gives none.
std::optional<std::vector<double>> earlier_start(const Problem& problem,
                                                 const KernelExpansion* earlier);

/// The record of these machines, which share `support`.
Record record_of(std::string_view kind, const Data& data, std::span<const Machine> machines,
                 RowList support, Matrix<double> coefficients, const Job& job);
Record record_of(std::string_view kind, const Data& data, const Machine& machine, const Job& job);

SvmSummary summary_of(const Data& data, std::span<const Machine> machines);

}  // namespace dmx::svm
