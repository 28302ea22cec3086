#include "discriminant/nystroem_fisher.hpp"

#include <utility>

#include "linalg/vector.hpp"

namespace dmx {

// Y' W Y is the identity.
Matrix<double> misfit_of(const ReducedFit& fit) {
  Matrix<double> misfit = fit.explained;
  scale(misfit.data(), -1.0, misfit.size());
  for (Index c = 0; c < misfit.rows(); ++c) misfit(c, c) += 1;
  return misfit;
}

LeftOutProjections::LeftOutProjections(const FisherAnalysis& analysis, const Table& X,
                                       const Basis& basis, const Readout& readout,
                                       const FisherAnalysis::Projection& projection, const Job& job)
    : analysis_(analysis), blocks_{analysis.subset().size(), 96 * 256} {
  Stage stage(job, "leaving rows out", static_cast<double>(blocks_.count()));
  const BasisTiles tiles(basis, readout.map, job);
  const Targets targets = analysis.targets();
  for (Index b = 0; b < blocks_.count(); ++b) {
    const Matrix<double> residuals =
        left_out_residuals(readout, tiles, X, analysis.subset(), targets, blocks_[b], job);
    parts_.push_back(analysis.project_left_out(residuals, blocks_[b].first, projection, job));
    stage.advance(1);
  }
}

Matrix<double> LeftOutProjections::spread(const FisherAnalysis::Projection& projection,
                                          const Job& job) const {
  const Index size = projection.directions.cols();
  Matrix<double> sum(size, size, 0.0);
  for (Index b = 0; b < blocks_.count(); ++b) {
    const Matrix<double> part = analysis_.spread(parts_[b], blocks_[b].first, projection, job);
    add_scaled(sum.data(), 1.0, part.data(), sum.size());
  }
  return sum;
}

Matrix<double> LeftOutProjections::hits(const FisherAnalysis::Scoring& scoring,
                                        const Job& job) const {
  Matrix<double> sum(analysis_.classes().size(), 2, 0.0);
  for (Index b = 0; b < blocks_.count(); ++b) {
    const Matrix<double> part = analysis_.hits(parts_[b], blocks_[b].first, scoring, job);
    add_scaled(sum.data(), 1.0, part.data(), sum.size());
  }
  return sum;
}

Fit<KernelClassifier, FisherSummary> fit_reduced_fisher(const Training& training,
                                                        const FisherAnalysis& analysis,
                                                        double alpha, Penalty penalty, Index rank,
                                                        std::uint64_t seed, const Job& job) {
  const Targets targets = analysis.targets();
  const Basis basis = choose_basis(training, rank, targets.count(), seed, job);
  ReducedFit fit = ReducedSystem(basis, training.X, training.subset, targets, form_of(penalty), job)
                       .solve_for_left_out(alpha, job);
  auto projection = analysis.find_projection(misfit_of(fit));
  const LeftOutProjections left_out(analysis, training.X, basis, fit.readout, projection, job);
  auto scoring = analysis.normal_scoring(projection, left_out.spread(projection, job), job);
  const Matrix<double> hits = left_out.hits(scoring, job);
  const std::vector<Index> terms = sort_terms(basis, fit.solution.coefficients);
  return analysis.assemble(training.space, {training.X, terms}, fit.solution, std::move(projection),
                           std::move(scoring), hits, job);
}

}  // namespace dmx
