#include "svm/smo_subproblem.hpp"

#include <algorithm>
#include <bit>

#include "base/parallel.hpp"
#include "simd/simd.hpp"

namespace dmx::svm {
namespace {

// Residuals are centred on the middle of the KKT gap and scaled by it, where T has its digits.
template <class T>
class Subproblem {
 public:
  Subproblem(const Problem& problem, const WorkingSet& set, const RowOfSet<T>& row_of,
             std::span<double> beta)
      : problem_(problem),
        variables_(set.variables),
        row_of_(row_of),
        beta_(beta),
        unit_(set.violation.gap()),
        padded_(round_up(std::ssize(variables_), lanes)),
        state_(4, padded_, T{}),
        rows_(variables_.size()) {
    std::fill_n(up_shift_, padded_, -std::numeric_limits<T>::infinity());
    std::fill_n(low_shift_, padded_, std::numeric_limits<T>::infinity());
    const double middle = set.violation.min_low + unit_ / 2;
    const double per_unit = 1 / unit_;
    for (Index i = 0; i < std::ssize(variables_); ++i) {
      residuals_[i] = bounded((set.residuals[i] - middle) * per_unit);
      diagonal_[i] = static_cast<T>(problem.diagonal(variables_[i]));
      update_shifts(i, per_unit);
    }
  }

  Index run(double target_gap, Index max_steps) {
    const auto scaled_target = static_cast<T>(target_gap / unit_);
    Choice up = update_and_select_up(0, diagonal_, diagonal_);
    for (Index steps = 0; steps < max_steps; ++steps) {
      if (std::isinf(up.value)) return steps;
      const T* up_row = row(up.member);
      const Choice low = select_low(up, up_row);
      if (!(low.value > scaled_target)) return steps;
      const T* low_row = row(low.member);
      const double step = step_pair(up, low.member, up_row, low_row);
      if (step == 0) return steps;
      up = update_and_select_up(static_cast<T>(step / unit_), up_row, low_row);
    }
    return max_steps;
  }

 private:
  using Vector = simd::Vector<T>;
  using Keys = simd::Vector<simd::Bits<T>>;
  using Word = simd::Vector<std::make_unsigned_t<simd::Bits<T>>>;
  static constexpr Index lanes = simd::lanes<T>;
  static constexpr simd::Bits<T> member_bits = max_working_set - 1;

  struct Choice {
    Index member;
    T value;
  };

  static T bounded(double value) { return static_cast<T>(std::clamp(value, -1e30, 1e30)); }

  // Below this, the squared distance between two rows is rounding. It stands for LIBSVM's tau.
  T min_curvature(Index member) const {
    return std::numeric_limits<T>::epsilon() * std::abs(diagonal_[member]) +
           std::sqrt(std::numeric_limits<T>::min());
  }

  const T* row(Index member) {
    if (rows_[member] == nullptr) rows_[member] = row_of_(member);
    return rows_[member];
  }

  void update_shifts(Index member, double per_unit) {
    const Index i = variables_[member];
    up_shift_[member] = static_cast<T>(problem_.up_shift(i, beta_[i]) * per_unit);
    low_shift_[member] = static_cast<T>(problem_.low_shift(i, beta_[i]) * per_unit);
  }

  // Updates the residuals for a step, and selects the worst violator in I_up.
  Choice update_and_select_up(T step, const T* up_row, const T* low_row) {
    T* const residuals = residuals_;
    const T* const up_shift = up_shift_;
    Vector best = simd::broadcast(-std::numeric_limits<T>::infinity());
    Keys members = simd::positions<T>();
    Keys owners{};
    for (Index j = 0, end = padded_; j < end; j += lanes, members += lanes) {
      const Vector change = simd::load(up_row + j) - simd::load(low_row + j);
      const Vector residual = simd::load(residuals + j) - step * change;
      simd::store(residuals + j, residual);
      const Vector gain = residual + simd::load(up_shift + j);
      owners = gain > best ? members : owners;
      best = simd::max(gain, best);
    }
    const T max_up = simd::largest(best);
    return {simd::largest(best == max_up ? owners : Keys{}), max_up};
  }

  // Second-order selection of the partner of `up` in I_low, with the set's KKT gap. A pair gains
  // difference^2 / curvature. The bits of a float are nearly its logarithm, so integers rank that
  // without a division, and carry the member in their lowest bits.
  Choice select_low(Choice up, const T* up_row) const {
    const Vector least = simd::broadcast(min_curvature(up.member));
    const T own = diagonal_[up.member];
    Keys best = simd::broadcast(std::numeric_limits<simd::Bits<T>>::min());
    Keys members = simd::positions<T>();
    Vector gap{};
    for (Index j = 0; j < padded_; j += lanes, members += lanes) {
      const Vector loss = simd::load(residuals_ + j) + simd::load(low_shift_ + j);
      const Vector difference = simd::max(up.value - loss, Vector{});
      const Vector curvature =
          simd::max(own + simd::load(diagonal_ + j) - T{2} * simd::load(up_row + j), least);
      const Word key = std::bit_cast<Word>(difference) - (std::bit_cast<Word>(curvature) >> 1U);
      best = simd::max(best, (std::bit_cast<Keys>(key) & ~member_bits) | members);
      gap = simd::max(gap, difference);
    }
    return {simd::largest(best) & member_bits, simd::largest(gap)};
  }

  // The two-variable step: raises one multiplier and lowers the other, to the optimum clipped at a
  // bound or kink of either.
  double step_pair(Choice up, Index low, const T* up_row, const T* low_row) {
    const double difference = up.value - (residuals_[low] + low_shift_[low]);
    if (!(difference > 0)) return 0;
    const T curvature = (up_row[up.member] - low_row[up.member]) + (low_row[low] - up_row[low]);
    double& rising = beta_[variables_[up.member]];
    double& falling = beta_[variables_[low]];
    const bool kinked = problem_.epsilon > 0;
    const double ceiling = kinked && rising < 0 ? 0 : problem_.upper[variables_[up.member]];
    const double floor = kinked && falling > 0 ? 0 : problem_.lower[variables_[low]];
    const double unclipped = unit_ * difference / std::max(curvature, min_curvature(up.member));
    const double step = std::min({unclipped, ceiling - rising, falling - floor});
    rising = step == ceiling - rising ? ceiling : std::min(rising + step, ceiling);
    falling = step == falling - floor ? floor : std::max(falling - step, floor);
    update_shifts(up.member, 1 / unit_);
    update_shifts(low, 1 / unit_);
    return step;
  }

  const Problem& problem_;
  RowList variables_;
  const RowOfSet<T>& row_of_;
  std::span<double> beta_;
  double unit_;
  Index padded_;
  Matrix<T> state_;
  T* residuals_ = state_.row(0);
  T* up_shift_ = state_.row(1);
  T* low_shift_ = state_.row(2);
  T* diagonal_ = state_.row(3);
  std::vector<const T*> rows_;
};

}  // namespace

template <class T>
Index solve_subproblem(const Problem& problem, const WorkingSet& set, const RowOfSet<T>& row_of,
                       double target_gap, Index max_steps, std::span<double> beta) {
  return Subproblem<T>(problem, set, row_of, beta).run(target_gap, max_steps);
}

template Index solve_subproblem(const Problem&, const WorkingSet&, const RowOfSet<float>&, double,
                                Index, std::span<double>);
template Index solve_subproblem(const Problem&, const WorkingSet&, const RowOfSet<double>&, double,
                                Index, std::span<double>);

}  // namespace dmx::svm
