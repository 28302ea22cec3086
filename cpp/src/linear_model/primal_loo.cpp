// The leave-one-out residual of a row is its residual over 1 less its leverage.
#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/vector.hpp"
#include "linear_model/primal.hpp"
#include "linear_model/shared_shifts.hpp"

namespace dmx::linear_model {

void PrimalSystem::score(const Scaling& scaling, std::span<const Index> alphas,
                         ConstView<double> planes, const Leverages& leverages, const LeftOut& out,
                         std::vector<Doubt>& doubts, const Job& job) const {
  const WeightedRows& rows = problem_.rows;
  const Index targets = problem_.y.cols;
  const Index count = std::ssize(alphas);
  const CentredRows table = centred(scaling);
  const RowStream stream = table.by_rows();
  const Blocks segments{stream.rows, round_up(ceil_div(stream.rows, 32), 192)};
  Matrix<double> totals(segments.count(), planes.cols, 0.0);
  std::vector<std::vector<Doubt>> found(segments.count());
  stream.for_each_block(
      segments, 192, job, [&](Index segment, Range some, ConstView<double> block, const Job&) {
        const Packed<double> columns(block.transposed());
        Matrix<double> errors(planes.cols, some.count);
        multiply<double>(planes.transposed(), columns.view(), errors);
        Matrix<double> rest(count, some.count, 0.0);
        leverages(columns, rest);
        std::vector<double> values(some.count);
        for (Index i = 0; i < some.count; ++i)
          values[i] = 1 - (problem_.intercept ? rows.weight(some.first + i) / scatter_.weight : 0);
        std::vector<std::pair<Index, Doubt>> doubted;
        for (Index a = 0; a < count; ++a) {
          for (Index i = 0; i < some.count; ++i) rest(a, i) = values[i] - rest(a, i);
          for (Index i = 0; i < some.count; ++i) {
            if (rest(a, i) > Doubt::least_share) continue;
            doubted.emplace_back(a, Doubt{some.first + i, alphas[a], Doubt::of(rest(a, i))});
          }
        }
        for (Index k = 0; k < targets; ++k) {
          const Index j = d_ + k;
          const Frame& frame = scaling.frame;
          for (Index i = 0; i < some.count; ++i) {
            const double y = problem_.y(rows.row(some.first + i), k);
            values[i] =
                ((y * frame.scales[j] - frame.centres[j]) * frame.factors[j] - scaling.means[j]) *
                std::sqrt(rows.weight(some.first + i));
          }
          const double unit = std::ldexp(out.unit, -scaling.exponents[j]);
          for (Index a = 0; a < count; ++a) {
            double* const error = errors.row(a * targets + k);
            for (Index i = 0; i < some.count; ++i)
              error[i] = (values[i] - error[i]) / rest(a, i) * unit;
            for (auto& [which, doubt] : doubted) {
              if (which == a)
                doubt.squares.push_back(
                    std::pow(std::exchange(error[doubt.row - some.first], 0), 2));
            }
            totals(segment, a * targets + k) += dot(error, error, some.count);
            for (Index i = 0; out.each.data != nullptr && i < some.count; ++i) {
              out.each(rows.row(some.first + i), k * out.totals.cols + alphas[a]) =
                  error[i] * error[i];
            }
          }
        }
        for (auto& [which, doubt] : doubted) found[segment].push_back(std::move(doubt));
      });
  for (const std::vector<Doubt>& some : found)
    doubts.insert(doubts.end(), some.begin(), some.end());
  for (Index i = 0; i < totals.size(); ++i)
    out.totals(i % targets, alphas[i / targets % count]) += totals.data()[i];
}

std::vector<Doubt> PrimalSystem::leave_one_out(std::span<const double> alphas, const LeftOut& out,
                                               const Job& job) const {
  std::vector<Doubt> doubts;
  const std::vector<Index> targets = sequence(problem_.y.cols);
  int largest = size_of(problem_.root_of(std::ranges::min(alphas)));
  for (Index j = 0; j < d_; ++j) largest = std::max(largest, size(j));
  const Scaling common = scaled(std::vector(d_, exponent_for(largest)));
  std::vector<double> shifts;
  for (const double alpha : alphas)
    shifts.push_back(std::pow(std::ldexp(problem_.root_of(alpha), common.exponents[0]), 2));
  const SharedShifts plan(gram(common), shifts, alphas.size() > 1, job);

  if (plan.reduced && !plan.shared.empty()) {
    const ShiftedSystems systems(*plan.reduced, pick(shifts, plan.shared));
    Matrix<double> q(d_, d_, 0.0);
    for (Index j = 0; j < d_; ++j) q(j, j) = 1;
    plan.reduced->apply_q(q, d_, job);
    const Matrix<double> right = product(q.view().transposed(), moments(common, targets), job);
    Matrix<double> rotated(d_, right.cols() * std::ssize(plan.shared));
    for (Index s = 0; s < std::ssize(plan.shared); ++s) {
      copy(systems.solve(s, right).view(),
           rotated.view().middle_cols(s * right.cols(), right.cols()));
    }
    const Matrix<double> turn(q.view().transposed());
    score(
        common, plan.shared, product(q, rotated, job),
        [&](const Packed<double>& columns, MatrixView<double> sums) {
          Matrix<double> turned(d_, sums.cols);
          multiply<double>(turn, columns.view(), turned);
          for (Index s = 0; s < sums.rows; ++s) systems.add_quadratic_forms(s, turned, sums.row(s));
        },
        out, doubts, job);
  }
  for (const Index a : plan.alone) {
    const Factored system = factored(alphas[a], job);
    Solved solved = first_solution(system, targets, job);
    if (system.factor.condition > 1e6) refine(system, targets, solved, job);
    Matrix<double> planes(d_, solved.planes.rows());
    for (Index i = 0; i < planes.size(); ++i)
      planes.data()[i] = solved.planes(i % planes.cols(), i / planes.cols()).high;
    score(
        system, {&a, 1}, planes,
        [&](const Packed<double>& columns, MatrixView<double> sums) {
          Matrix<double> parts(system.factor.root.rows(), sums.cols);
          multiply<double>(system.factor.root, columns.view(), parts);
          for (Index j = 0; j < parts.rows(); ++j) {
            for (Index i = 0; i < sums.cols; ++i) sums(0, i) += parts(j, i) * parts(j, i);
          }
        },
        out, doubts, job);
  }
  return doubts;
}

}  // namespace dmx::linear_model
