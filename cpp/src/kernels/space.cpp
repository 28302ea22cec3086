#include "kernels/space.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "base/columns.hpp"

namespace dmx {
namespace {

using Kind = Kernel::Kind;

Kernel fill_gammas(const Kernel& kernel, const ColumnMoments& moments,
                   const std::vector<double>& scale) {
  double variance = 0;
  double absolute_deviation = 0;
  for (std::size_t j = 0; j < moments.mean.size(); ++j) {
    const double unit = scale.empty() ? 1 : scale[j];
    variance += std::pow(moments.deviation[j] / unit, 2);
    absolute_deviation += moments.absolute_deviation[j] / unit;
  }
  std::vector<Kernel::Term> terms = kernel.terms();
  for (Kernel::Term& term : terms) {
    if (!term.takes_gamma() || term.gamma) continue;
    const double spread = term.kind == Kind::laplacian ? absolute_deviation : variance;
    const double gamma = absolute_deviation > 0 ? 1 / spread : 1;
    require_usable_gamma(gamma);
    term.gamma = gamma;
  }
  return Kernel(std::move(terms));
}

}  // namespace

void require_usable_gamma(double gamma) {
  require(std::isnormal(gamma), "the spread of X is too ", gamma < 1 ? "large" : "small",
          " for a kernel width in double precision: rescale or standardize the columns");
}

bool needs_absolute_deviations(const Kernel& kernel) {
  return kernel.lacks_gamma() && kernel.contains(Kind::laplacian);
}

KernelSpace choose_space(const Table& X, const WeightedSubset& subset, const Kernel& kernel,
                         SpaceOptions options, const Job& job, const ColumnMoments* known) {
  KernelSpace space{.kernel = kernel, .features = X.cols(), .sparse = X.is_sparse()};
  if (space.is_precomputed()) {
    require(X.rows() == X.cols(), "a precomputed kernel matrix must be square, but X has ",
            X.rows(), " rows and ", X.cols(), " columns");
    require(!options.standardize, "standardize has no meaning for a precomputed kernel");
    require(!X.is_sparse(),
            "a precomputed kernel matrix must be dense: sparse input is not supported");
    check_symmetric("the kernel matrix", X, job);
    return space;
  }
  require(!options.standardize || !space.sparse,
          "standardize would make sparse X dense: scale its columns beforehand, without centring");

  if (options.standardize || kernel.lacks_gamma()) {
    job.require_memory(48.0 * static_cast<double>(X.cols()), "the spread of the columns",
                       "give a gamma");
    const ColumnMoments moments = known != nullptr ? *known : ColumnMoments::of(X, subset, job);
    if (options.standardize) {
      space.centre = moments.mean;
      space.scale = moments.deviation;
      std::ranges::replace(space.scale, 0.0, 1.0);
    }
    space.kernel = fill_gammas(kernel, moments, space.scale);
  }
  const bool may_shift = kernel.ignores_shifts() || (options.has_offset && kernel.is(Kind::linear));
  if (may_shift && !space.sparse && space.centre.empty()) {
    space.centre = middle_point(X, subset.rows);
  }
  return space;
}

}  // namespace dmx
