#include "linalg/pivoted_ldlt.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/rows.hpp"
#include "linalg/ldlt.hpp"
#include "linalg/triangular.hpp"
#include "linalg/vector.hpp"

namespace dmx {

// Pivot rows are worked out on demand from the last few steps, which reach the trailing matrix
// together, as one product.
class PivotedLdlt::Elimination {
 public:
  Elimination(PivotedLdlt& result, double tolerance, const Job& job)
      : result_(result), a_(result.factors_), n_(a_.size()), tolerance_(tolerance), job_(job) {
    for (Index i = 0; i < n_; ++i) diagonal_[i] = a_(i, i);
  }

  void run() {
    Stage stage(job_, "factoring with pivots", static_cast<double>(n_));
    while (next_ < result_.rank_) {
      job_.checkpoint();
      step();
      if (pending_ + 2 > block_size) apply_pending();
      stage.reach(static_cast<double>(next_ + n_ - result_.rank_));
    }
    for (Index i = result_.rank_; i < n_; ++i) std::fill_n(&a_(i, i), n_ - i, 0.0);
  }

 private:
  static constexpr Index block_size =
      48;  // Pivot rows in a block: the depth of each trailing update.
  static constexpr double dominance = 0.6404;  // (1 + sqrt(17)) / 8 minimises element growth.

  void step() {
    Index p = largest(diagonal_.data(), -1);
    Index q = fetch(p, first_);
    if (std::max(std::abs(first_[p]), std::abs(first_[q])) <= tolerance_) {
      swap(p, --result_.rank_);
      return;
    }
    if (std::abs(first_[p]) >= dominance * std::abs(first_[q])) {
      pivot_on(p);
      return;
    }
    // Walk to an entry that is the largest of both its row and its column.
    for (Index r = fetch(q, second_); std::abs(second_[r]) > std::abs(first_[q]) && r != p;
         r = fetch(q, second_)) {
      std::swap(first_, second_);
      p = std::exchange(q, r);
    }
    pivot_on(p, q);
  }

  // Puts the present row p in `row`, and gives the column of its largest entry off the diagonal.
  Index fetch(Index p, std::vector<double>& row) const {
    for (Index i = next_; i < p; ++i) row[i] = a_(i, p);
    std::copy_n(&a_(p, p), n_ - p, &row[p]);
    for (Index k = 0; k < pending_; ++k) {
      add_scaled(&row[next_], -left_(k, p), &right_(k, next_), n_ - next_);
    }
    return largest(row.data(), p);
  }

  Index largest(const double* values, Index except) const {
    Index best = except;
    for (Index i = next_; i < result_.rank_; ++i) {
      if (i != except && (best == except || std::abs(values[i]) > std::abs(values[best]))) best = i;
    }
    return best;
  }

  void pivot_on(Index p) {
    const Index k = next_;
    swap(k, p);
    const double pivot = first_[k];
    ++next_;
    record(k, pivot, first_, [&](Index j) { return first_[j] / pivot; });
  }

  void pivot_on(Index p, Index q) {
    const Index k = next_;
    swap(k, p);
    swap(k + 1, q == k ? p : q);
    const double coupling = first_[k + 1];
    const double top = first_[k] / coupling;
    const double bottom = second_[k + 1] / coupling;
    const double divisor = coupling * (top * bottom - 1);
    result_.couplings_[k] = coupling;
    a_(k, k + 1) = 0;
    next_ += 2;
    record(k, first_[k], first_,
           [&](Index j) { return (bottom * first_[j] - second_[j]) / divisor; });
    record(k + 1, second_[k + 1], second_,
           [&](Index j) { return (top * second_[j] - first_[j]) / divisor; });
  }

  template <class Multiplier>
  void record(Index k, double pivot, const std::vector<double>& row, Multiplier multiplier) {
    a_(k, k) = pivot;
    for (Index j = next_; j < n_; ++j) {
      a_(k, j) = left_(pending_, j) = multiplier(j);
      right_(pending_, j) = row[j];
      diagonal_[j] -= a_(k, j) * row[j];
    }
    ++pending_;
  }

  void apply_pending() {
    a_.update(left_.view().block(0, next_, pending_, n_ - next_),
              right_.view().block(0, next_, pending_, n_ - next_), Update::subtract, job_);
    pending_ = 0;
  }

  void swap(Index i, Index j) {
    if (i == j) return;
    if (i > j) std::swap(i, j);
    for (Index k = 0; k < i; ++k) std::swap(a_(k, i), a_(k, j));
    for (Index k = i + 1; k < j; ++k) std::swap(a_(i, k), a_(k, j));
    for (Index k = j + 1; k < n_; ++k) std::swap(a_(i, k), a_(j, k));
    std::swap(a_(i, i), a_(j, j));
    for (Index k = 0; k < pending_; ++k) {
      std::swap(left_(k, i), left_(k, j));
      std::swap(right_(k, i), right_(k, j));
    }
    for (auto* values : {&diagonal_, &first_, &second_}) std::swap((*values)[i], (*values)[j]);
    std::swap(result_.order_[i], result_.order_[j]);
  }

  PivotedLdlt& result_;
  Symmetric<double>& a_;
  Index n_;
  double tolerance_;
  const Job& job_;
  Index next_ = 0;     // Rows before this one are factored.
  Index pending_ = 0;  // The trailing matrix still lacks these rows of left' right.
  Matrix<double> left_ = Matrix<double>(block_size, n_, 0.0);
  Matrix<double> right_ = Matrix<double>(block_size, n_, 0.0);
  std::vector<double> diagonal_ = std::vector<double>(n_);
  std::vector<double> first_ = std::vector<double>(n_);
  std::vector<double> second_ = std::vector<double>(n_);
};

namespace {

// The orthogonal projection onto the range of A, which the first `rank` columns of L span.
class RangeProjection {
 public:
  RangeProjection(const Symmetric<double>& factors, Index rank, const Job& job)
      : factors_(factors), rank_(rank), job_(job) {
    auto gram = Symmetric<double>::zeros(rank, job);
    for_each_strip(
        [&](Range, ConstView<double> strip) { gram.update(strip, strip, Update::add, job); });
    gram_ = Ldlt<double>::factor(std::move(gram), job);
  }

  void apply(MatrixView<double> x) const {
    if (!gram_) return;  // The residual of the solve shows what this costs.
    Matrix<double> weights(rank_, x.cols, 0.0);
    for_each_strip([&](Range rows, ConstView<double> strip) {
      multiply<double>(strip.transposed(), x.middle_rows(rows.first, rows.count), weights,
                       Update::add);
    });
    gram_->solve(weights, job_);
    for_each_strip([&](Range rows, ConstView<double> strip) {
      multiply<double>(strip, weights, x.middle_rows(rows.first, rows.count));
    });
  }

 private:
  template <class Visit>
  void for_each_strip(Visit visit) const {
    for (Index band = 0; band < factors_.bands().count(); ++band) {
      job_.checkpoint();
      const Range rows = factors_.bands()[band];
      Matrix<double> strip(rank_, rows.count, 0.0);
      for (Index k = 0; k < std::min(rank_, rows.end()); ++k) {
        for (Index i = std::max(k, rows.first); i < rows.end(); ++i) {
          strip(k, i - rows.first) = i == k ? 1 : factors_(k, i);
        }
      }
      visit(rows, strip.view().transposed());
    }
  }

  const Symmetric<double>& factors_;
  Index rank_;
  const Job& job_;
  std::optional<Ldlt<double>> gram_;
};

}  // namespace

PivotedLdlt::PivotedLdlt(Symmetric<double> matrix, double tolerance, const Job& job)
    : factors_(std::move(matrix)),
      couplings_(factors_.size()),
      order_(sequence(factors_.size())),
      rank_(factors_.size()) {
  Elimination(*this, tolerance, job).run();
}

Matrix<double> PivotedLdlt::solve(ConstView<double> b, const Job& job) const {
  Matrix<double> x = pick_rows(b, order_);
  std::optional<RangeProjection> projection;
  if (rank_ < factors_.size()) projection.emplace(factors_, rank_, job);

  if (projection) projection->apply(x);
  solve_lower(factors_, x.view(), job);
  divide_by_pivots(x);
  solve_upper(factors_, x.view(), job);
  if (projection) projection->apply(x);

  Matrix<double> solution(b.rows, b.cols);
  for (Index i = 0; i < b.rows; ++i) std::copy_n(x.row(i), b.cols, solution.row(order_[i]));
  return solution;
}

void PivotedLdlt::divide_by_pivots(MatrixView<double> x) const {
  for (Index k = 0; k < x.rows; ++k) {
    const double coupling = couplings_[k];
    if (coupling == 0) {
      scale(x.row(k), k < rank_ ? 1 / factors_(k, k) : 0.0, x.cols);
      continue;
    }
    const double top = factors_(k, k) / coupling;
    const double bottom = factors_(k + 1, k + 1) / coupling;
    const double divisor = coupling * (top * bottom - 1);
    for (Index j = 0; j < x.cols; ++j) {
      const double upper = x(k, j);
      x(k, j) = (bottom * upper - x(k + 1, j)) / divisor;
      x(k + 1, j) = (top * x(k + 1, j) - upper) / divisor;
    }
    ++k;
  }
}

}  // namespace dmx
