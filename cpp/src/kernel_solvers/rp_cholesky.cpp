#include "kernel_solvers/rp_cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checks.hpp"
#include "kernels/kernel_rows.hpp"
#include "linalg/triangular.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

// The block size: a round eliminates its accepted pivots by one matrix product.
constexpr Index proposals_per_round = 96;
constexpr double rounding = 1e-12;  // Of a diagonal entry.

class RpCholesky {
 public:
  RpCholesky(const Training& candidates, Index rank, const Job& job)
      : candidates_(candidates),
        job_(job),
        factor_(candidates.size(), std::min(rank, candidates.size())),
        diagonal_(candidates.size()) {
    KernelRows<double> row(candidates.space);
    for (Index i = 0; i < candidates.size(); ++i) {
      row.assign(candidates.X, candidates.rows().part({i, 1}).rows);
      diagonal_[i] = row.self_kernel(0);
      if (diagonal_[i] < 0) refuse_indefinite_matrix();
      require(std::isfinite(4 * diagonal_[i]), kernel_overflows);
    }
    residual_diagonal_ = diagonal_;
  }

  Landmarks run(Random& random) && {
    Stage stage(job_, "choosing landmarks", static_cast<double>(factor_.cols()));
    while (done() < factor_.cols()) {
      job_.checkpoint();
      const std::vector<Index> proposed = propose(random);
      if (proposed.empty()) break;
      eliminate(accept(proposed, random));
      stage.reach(static_cast<double>(done()));
    }
    return finish();
  }

 private:
  Index done() const { return std::ssize(pivots_); }

  std::vector<Index> propose(Random& random) const {
    const std::vector<double>& weights = candidates_.subset.weights;
    const double heaviest = std::ranges::max(weights);
    const double largest = std::ranges::max(residual_diagonal_);
    if (!(largest > 0)) return {};
    std::vector<double> sums(residual_diagonal_.size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = std::max(weights[i] / heaviest, 1e-100) * (residual_diagonal_[i] / largest);
    }
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    std::vector<Index> proposed(std::min(proposals_per_round, 2 * (factor_.cols() - done())));
    for (Index& row : proposed) {
      row = std::ranges::lower_bound(sums, (1 - random.uniform()) * sums.back()) - sums.begin();
    }
    return proposed;
  }

  // The residual kernel (the Schur complement of the pivots) between some candidates and a few.
  Matrix<double> residual(RowList rows, ConstView<double> their_factor, RowList few) const {
    const std::vector<Index>& positions = candidates_.subset.rows;
    Matrix<double> values = kernel_matrix(candidates_.space, {candidates_.X, pick(positions, rows)},
                                          {candidates_.X, pick(positions, few)}, job_);
    if (done() == 0) return values;
    const Matrix<double> own = pick_rows(filled(), few);
    multiply<double>(their_factor, own.view().transposed(), values, Update::subtract, job_);
    return values;
  }

  ConstView<double> filled() const { return factor_.view().middle_cols(0, done()); }

  // Rejection sampling: a proposal is accepted with the share of its residual diagonal entry that
  // those accepted before it leave.
  std::vector<Index> accept(const std::vector<Index>& proposed, Random& random) {
    Matrix<double> block = residual(proposed, pick_rows(filled(), proposed), proposed);
    const Index count = block.rows();
    std::vector<double> before(count);
    for (Index i = 0; i < count; ++i) before[i] = block(i, i);
    std::vector<Index> accepted;
    for (Index i = 0; i < count && done() + std::ssize(accepted) < factor_.cols(); ++i) {
      const double level = random.uniform();
      if (block(i, i) <= rounding * diagonal_[proposed[i]]) residual_diagonal_[proposed[i]] = 0;
      if (residual_diagonal_[proposed[i]] == 0 || level * before[i] > block(i, i)) continue;
      accepted.push_back(proposed[i]);
      residual_diagonal_[proposed[i]] = 0;
      for (Index j = i + 1; j < count; ++j) {
        add_scaled(&block(j, j), -block(i, j) / block(i, i), &block(i, j), count - j);
      }
    }
    return accepted;
  }

  void eliminate(const std::vector<Index>& accepted) {
    if (accepted.empty()) return;
    const Index size = candidates_.size();
    Matrix<double> rows(residual(sequence(size), filled(), accepted).view().transposed());
    for (Index k = 0; k < rows.rows(); ++k) {
      const double pivot = rows(k, accepted[k]);
      if (!(pivot > rounding / 2 * diagonal_[accepted[k]])) continue;
      scale(rows.row(k), 1 / std::sqrt(pivot), size);
      for (Index later = k + 1; later < rows.rows(); ++later) {
        add_scaled(rows.row(later), -rows(k, accepted[later]), rows.row(k), size);
      }
      for (Index i = 0; i < size; ++i) {
        factor_(i, done()) = rows(k, i);
        residual_diagonal_[i] -= residual_diagonal_[i] > 0 ? rows(k, i) * rows(k, i) : 0;
      }
      pivots_.push_back(accepted[k]);
    }
    for (Index i = 0; i < size; ++i) {
      // A matrix from single precision is indefinite by its rounding, which pivots magnify.
      if (candidates_.space.is_precomputed() && residual_diagonal_[i] < -0.05 * diagonal_[i]) {
        refuse_indefinite_matrix();
      }
      if (residual_diagonal_[i] <= rounding * diagonal_[i]) residual_diagonal_[i] = 0;
    }
  }

  Landmarks finish() {
    const Training& from = candidates_;
    if (pivots_.empty())
      return {from.space, from.X, {from.subset.rows[0]}, Matrix<double>(1, 1, 0.0)};
    Symmetric<double> unit(done());
    std::vector<double> lengths(done());
    for (Index j = 0; j < done(); ++j) {
      const double* row = factor_.row(pivots_[j]);
      lengths[j] = row[j];
      for (Index i = 0; i <= j; ++i) unit(i, j) = row[i] / lengths[i];
    }
    factor_ = {};
    return {from.space, from.X, pick(from.subset.rows, pivots_), inverse_root(unit, lengths, job_)};
  }

  const Training& candidates_;
  const Job& job_;
  Matrix<double> factor_;  // A row for each candidate, and a column for each pivot.
  std::vector<double> diagonal_;
  std::vector<double> residual_diagonal_;
  std::vector<Index> pivots_;
};

}  // namespace

Landmarks rp_cholesky(const Training& candidates, Index rank, Random& random, const Job& job) {
  return RpCholesky(candidates, rank, job).run(random);
}

}  // namespace dmx
