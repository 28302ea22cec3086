// The residuals of the rows that shrinking has dropped. They catch up for the work of only those
// multipliers that have moved since, which are far fewer than the support vectors.
#pragma once

#include <span>
#include <vector>

#include "svm/active_set.hpp"
#include "svm/kernel_cache.hpp"

namespace dmx::svm {

class ShrunkRows {
 public:
  bool empty() const { return batches_.empty(); }

  /// Call this before the set shrinks to the ascending positions `kept`.
  void add(const ActiveSet& active, RowList kept, std::span<const double> beta);

  /// The residuals of all variables at `beta`, to the precision of T. It forgets the shrunk rows,
  /// and leaves `cache` on other rows.
  template <class T>
  std::vector<double> restore(const Problem& problem, const ActiveSet& active,
                              std::span<const double> beta, KernelCache<T>& cache);

 private:
  struct Batch {
    std::vector<Index> dropped;
    std::vector<double> residuals;  // Of those.
    std::vector<Index> kept;
    std::vector<double> beta;  // Of those.
  };

  std::vector<Batch> batches_;
};

}  // namespace dmx::svm
