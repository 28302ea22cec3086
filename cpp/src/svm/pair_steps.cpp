#include "svm/pair_steps.hpp"

#include <algorithm>
#include <bit>

#include "base/parallel.hpp"
#include "simd/simd.hpp"

namespace dmx::svm {
namespace {

// Residuals are kept about the middle of the gap and in units of it, where T has its digits.
template <class T>
class PairSteps {
 public:
  PairSteps(const Problem& problem, const WorkingSet& set, const RowOfSet<T>& row_of,
            std::span<double> beta)
      : problem_(problem),
        variables_(set.variables),
        row_of_(row_of),
        beta_(beta),
        unit_(set.extremes.gap()),
        padded_(round_up(std::ssize(variables_), lanes)),
        state_(4, padded_, T{}),
        rows_(variables_.size()) {
    std::fill_n(rise_, padded_, -std::numeric_limits<T>::infinity());
    std::fill_n(fall_, padded_, std::numeric_limits<T>::infinity());
    const double middle = set.extremes.bottom + unit_ / 2;
    const double per_unit = 1 / unit_;
    for (Index i = 0; i < std::ssize(variables_); ++i) {
      residuals_[i] = bounded((set.residuals[i] - middle) * per_unit);
      diagonal_[i] = static_cast<T>(problem.diagonal(variables_[i]));
      note_state(i, per_unit);
    }
  }

  Index run(double aim, Index max_steps) {
    const auto scaled_aim = static_cast<T>(aim / unit_);
    Choice up = apply(0, diagonal_, diagonal_);
    for (Index steps = 0; steps < max_steps; ++steps) {
      if (std::isinf(up.value)) return steps;
      const T* up_row = row(up.member);
      const Choice down = partner(up, up_row);
      if (!(down.value > scaled_aim)) return steps;
      const T* down_row = row(down.member);
      const double step = move(up, down.member, up_row, down_row);
      if (step == 0) return steps;
      up = apply(static_cast<T>(step / unit_), up_row, down_row);
    }
    return max_steps;
  }

 private:
  using Vector = simd::Vector<T>;
  using Keys = simd::Vector<simd::Bits<T>>;
  using Word = simd::Vector<std::make_unsigned_t<simd::Bits<T>>>;
  static constexpr Index lanes = simd::lanes<T>;
  static constexpr simd::Bits<T> member_bits = largest_working_set - 1;

  struct Choice {
    Index member;
    T value;
  };

  static T bounded(double value) { return static_cast<T>(std::clamp(value, -1e30, 1e30)); }

  // Below this, the distance between two rows is rounding.
  T least_curvature(Index member) const {
    return std::numeric_limits<T>::epsilon() * std::abs(diagonal_[member]) +
           std::sqrt(std::numeric_limits<T>::min());
  }

  const T* row(Index member) {
    if (rows_[member] == nullptr) rows_[member] = row_of_(member);
    return rows_[member];
  }

  void note_state(Index member, double per_unit) {
    const Index i = variables_[member];
    rise_[member] = static_cast<T>(problem_.rise(i, beta_[i]) * per_unit);
    fall_[member] = static_cast<T>(problem_.fall(i, beta_[i]) * per_unit);
  }

  // Updates the residuals for a step, and finds the member that gains most by rising.
  Choice apply(T step, const T* up_row, const T* down_row) {
    T* const residuals = residuals_;
    const T* const rise = rise_;
    Vector best = simd::broadcast(-std::numeric_limits<T>::infinity());
    Keys members = simd::positions<T>();
    Keys owners{};
    for (Index j = 0, end = padded_; j < end; j += lanes, members += lanes) {
      const Vector change = simd::load(up_row + j) - simd::load(down_row + j);
      const Vector residual = simd::load(residuals + j) - step * change;
      simd::store(residuals + j, residual);
      const Vector gain = residual + simd::load(rise + j);
      owners = gain > best ? members : owners;
      best = simd::max(gain, best);
    }
    const T top = simd::largest(best);
    return {simd::largest(best == top ? owners : Keys{}), top};
  }

  // The member that does best by falling as `up` rises, and the set's gap. A pair gains
  // difference^2 / curvature. The bits of a float are nearly its logarithm, so integers rank that
  // without a division, and carry the member in their lowest bits.
  Choice partner(Choice up, const T* up_row) const {
    const Vector least = simd::broadcast(least_curvature(up.member));
    const T own = diagonal_[up.member];
    Keys best = simd::broadcast(std::numeric_limits<simd::Bits<T>>::min());
    Keys members = simd::positions<T>();
    Vector gap{};
    for (Index j = 0; j < padded_; j += lanes, members += lanes) {
      const Vector loss = simd::load(residuals_ + j) + simd::load(fall_ + j);
      const Vector difference = simd::max(up.value - loss, Vector{});
      const Vector curvature =
          simd::max(own + simd::load(diagonal_ + j) - T{2} * simd::load(up_row + j), least);
      const Word key = std::bit_cast<Word>(difference) - (std::bit_cast<Word>(curvature) >> 1U);
      best = simd::max(best, (std::bit_cast<Keys>(key) & ~member_bits) | members);
      gap = simd::max(gap, difference);
    }
    return {simd::largest(best) & member_bits, simd::largest(gap)};
  }

  // Raises one multiplier and lowers the other, up to the optimum or to a bound or kink of either.
  double move(Choice up, Index down, const T* up_row, const T* down_row) {
    const double difference = up.value - (residuals_[down] + fall_[down]);
    if (!(difference > 0)) return 0;
    const T curvature = (up_row[up.member] - down_row[up.member]) + (down_row[down] - up_row[down]);
    double& rising = beta_[variables_[up.member]];
    double& falling = beta_[variables_[down]];
    const bool kinked = problem_.epsilon > 0;
    const double ceiling = kinked && rising < 0 ? 0 : problem_.upper[variables_[up.member]];
    const double floor = kinked && falling > 0 ? 0 : problem_.lower[variables_[down]];
    const double wanted = unit_ * difference / std::max(curvature, least_curvature(up.member));
    const double step = std::min({wanted, ceiling - rising, falling - floor});
    rising = step == ceiling - rising ? ceiling : std::min(rising + step, ceiling);
    falling = step == falling - floor ? floor : std::max(falling - step, floor);
    note_state(up.member, 1 / unit_);
    note_state(down, 1 / unit_);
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
  T* rise_ = state_.row(1);
  T* fall_ = state_.row(2);
  T* diagonal_ = state_.row(3);
  std::vector<const T*> rows_;
};

}  // namespace

template <class T>
Index take_pair_steps(const Problem& problem, const WorkingSet& set, const RowOfSet<T>& row_of,
                      double aim, Index max_steps, std::span<double> beta) {
  return PairSteps<T>(problem, set, row_of, beta).run(aim, max_steps);
}

template Index take_pair_steps(const Problem&, const WorkingSet&, const RowOfSet<float>&, double,
                               Index, std::span<double>);
template Index take_pair_steps(const Problem&, const WorkingSet&, const RowOfSet<double>&, double,
                               Index, std::span<double>);

}  // namespace dmx::svm
