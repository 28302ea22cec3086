#include "svm/exact_kernel.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "linalg/vector.hpp"

namespace dmx::svm {
namespace {

std::vector<Index> nonzero_positions(std::span<const double> values) {
  std::vector<Index> positions;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (values[i] != 0) positions.push_back(i);
  }
  return positions;
}

std::vector<double> gram_product(const Gram& gram, RowList targets, RowList sources,
                                 std::span<const double> weights) {
  std::vector<double> sums(targets.size());
  for (Index k = 0; k < std::ssize(sources); ++k) {
    const double* row = gram.values.row(sources[k]);
    for (Index i = 0; i < std::ssize(targets); ++i) sums[i] += weights[k] * row[targets[i]];
  }
  return sums;
}

}  // namespace

ExactKernel::ExactKernel(const Problem& problem, bool has_primal, const Job& job)
    : problem_(problem), job_(job), rows_(problem.data->space) {
  if (!has_primal) return;
  rows_.assign(problem.data->X, problem.rows, &job);
  scratch_.resize(problem.data->space.features);
}

std::vector<double> ExactKernel::product(RowList targets, RowList sources,
                                         std::span<const double> weights) {
  const Data& data = *problem_.data;
  if (sources.empty()) return std::vector<double>(targets.size());
  if (!has_primal() && data.gram) {
    return gram_product(*data.gram, data.source_rows(pick(problem_.rows, targets)),
                        data.source_rows(pick(problem_.rows, sources)), weights);
  }
  if (!has_primal()) {
    const Matrix<double> sums =
        kernel_product(data.space, {data.X, pick(problem_.rows, targets)},
                       {data.X, pick(problem_.rows, sources)}, column_view(weights), job_);
    return {sums.data(), sums.data() + sums.size()};
  }
  add_rows(sources, weights, scratch_);
  std::vector<double> sums = scores(targets, scratch_);
  const Table prepared = rows_.prepared();
  for (const Index i : data.space.sparse ? sources : sources.first(1)) {
    for_each_entry(prepared, i, [&](Index j, double) { scratch_[j] = 0; });
  }
  return sums;
}

std::vector<double> ExactKernel::product(RowList targets, std::span<const double> weights) {
  const std::vector<Index> sources = nonzero_positions(weights);
  return product(targets, sources, pick(weights, sources));
}

double ExactKernel::quadratic_form(std::span<const double> weights) const {
  const std::vector<Index> terms = nonzero_positions(weights);
  return kernel_quadratic_form(problem_.data->space, {problem_.data->X, pick(problem_.rows, terms)},
                               pick(weights, terms), job_);
}

std::vector<double> ExactKernel::residuals_at(RowList targets, const Iterate& from,
                                              std::span<const double> beta) {
  if (targets.empty()) return {};
  std::vector<double> steps(beta.begin(), beta.end());
  add_scaled(steps.data(), -1.0, from.beta.data(), problem_.size());
  std::vector<double> residuals = pick(from.residuals, targets);
  add_scaled(residuals.data(), -1.0, product(targets, steps).data(), std::ssize(targets));
  return residuals;
}

void ExactKernel::move(Iterate& iterate, std::span<const double> beta) {
  iterate.residuals = residuals_at(sequence(problem_.size()), iterate, beta);
  std::ranges::copy(beta, iterate.beta.begin());
  require(all_finite(iterate.residuals.data(), std::ssize(iterate.residuals)),
          "the scores overflow double precision: rescale X, y, C or the weights");
}

std::vector<double> ExactKernel::primal_weights(std::span<const double> weights) const {
  const std::vector<Index> sources = nonzero_positions(weights);
  std::vector<double> w(scratch_.size());
  add_rows(sources, pick(weights, sources), w);
  return w;
}

void ExactKernel::add_rows(RowList sources, std::span<const double> weights,
                           std::vector<double>& w) const {
  const bool sparse = rows_.space().sparse;
  for (Index k = 0; k < std::ssize(sources); ++k) {
    if (k % 4096 == 4095) job_.checkpoint();
    if (sparse) {
      for_each_entry(rows_.sparse(), sources[k],
                     [&](Index j, double value) { w[j] += weights[k] * value; });
    } else {
      add_scaled(w.data(), weights[k], rows_.dense().row(sources[k]), std::ssize(w));
    }
  }
}

std::vector<double> ExactKernel::scores(RowList targets, std::span<const double> w) const {
  std::vector<double> sums(targets.size());
  const Index cost = row_cost(rows_.prepared()) + 8;
  const Blocks blocks{std::ssize(targets), ceil_div(1 << 16, cost)};
  parallel_for(job_, blocks, Work(blocks.total, cost, 16), [&](Range part) {
    const CsrView<double> sparse = rows_.sparse();
    for (Index k = part.first; k < part.end(); ++k) {
      if (rows_.space().sparse) {
        double sum = 0;
        for_each_entry(sparse, targets[k], [&](Index j, double value) { sum += value * w[j]; });
        sums[k] = sum;
      } else {
        sums[k] = dot(rows_.dense().row(targets[k]), w.data(), std::ssize(w));
      }
    }
  });
  return sums;
}

}  // namespace dmx::svm
