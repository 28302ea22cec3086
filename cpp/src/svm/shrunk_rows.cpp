#include "svm/shrunk_rows.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace dmx::svm {

void ShrunkRows::add(const ActiveSet& active, RowList kept, std::span<const double> beta) {
  std::vector<Index> dropped;
  std::ranges::set_difference(sequence(active.size()), kept, std::back_inserter(dropped));
  Batch batch{pick(active.variables(), dropped),
              pick(active.residuals(), dropped),
              pick(active.variables(), kept),
              {}};
  batch.beta = pick(beta, batch.kept);
  batches_.push_back(std::move(batch));
}

template <class T>
std::vector<double> ShrunkRows::restore(const Problem& problem, const ActiveSet& active,
                                        std::span<const double> beta, KernelCache<T>& cache) {
  std::vector<double> residuals(problem.size());
  const auto place = [&](RowList variables, std::span<const double> values) {
    for (Index k = 0; k < std::ssize(variables); ++k) residuals[variables[k]] = values[k];
  };
  place(active.variables(), active.residuals());
  for (Batch& batch : std::exchange(batches_, {})) {
    std::vector<Index> moved;
    std::vector<double> changes;
    for (Index k = 0; k < std::ssize(batch.kept); ++k) {
      if (beta[batch.kept[k]] == batch.beta[k]) continue;
      moved.push_back(problem.rows[batch.kept[k]]);
      changes.push_back(beta[batch.kept[k]] - batch.beta[k]);
    }
    cache.assign(pick(problem.rows, batch.dropped));
    cache.subtract_others(std::move(moved), changes, batch.residuals.data());
    place(batch.dropped, batch.residuals);
  }
  return residuals;
}

template std::vector<double> ShrunkRows::restore(const Problem&, const ActiveSet&,
                                                 std::span<const double>, KernelCache<float>&);
template std::vector<double> ShrunkRows::restore(const Problem&, const ActiveSet&,
                                                 std::span<const double>, KernelCache<double>&);

}  // namespace dmx::svm
