// Polynomial least squares in the Chebyshev basis, which is nearly orthogonal over the range of x,
// as monomials are not. The basis is evaluated in double-double, and so is the conversion of its
// coefficients to those of the monomials.
#include <algorithm>
#include <utility>

#include "base/checks.hpp"
#include "curves/points.hpp"
#include "dmx/curves.hpp"

namespace dmx {
namespace curves {
namespace {

constexpr Index highest_degree = 100;

class ChebyshevBasis {
 public:
  ChebyshevBasis(const Points& points, const PolynomialOptions& options)
      : frame_(points.frame(Curve::Family::polynomial)),
        degree_(options.degree),
        unit_(options.fit_intercept ? 0 : std::max(-points.lowest, points.highest)) {}

  const CurveFrame& frame() const { return frame_; }
  double unit() const { return unit_; }
  Index terms() const { return unit_ > 0 ? degree_ : degree_ + 1; }

  // The terms but a first 1, a row each.
  void evaluate(std::span<const double> x, Range some, MatrixView<double> high,
                MatrixView<double> low) const {
    const Index skipped = unit_ > 0 ? 0 : 1;
    const double down = scale_for(frame_.scale);
    for (Index i = some.first; i < some.end(); i += simd::lanes<double>) {
      const Index count = std::min(simd::lanes<double>, some.end() - i);
      const simd::Doubles values = simd::load_first(&x[i], count);
      const WideVector t =
          WideVector::sum(values, simd::broadcast(-frame_.centre)).times_power_of_two(down) /
          simd::broadcast(frame_.scale * down);
      WideVector before;
      WideVector term = unit_ > 0 ? WideVector{values * scale_for(unit_)} /
                                        simd::broadcast(unit_ * scale_for(unit_))
                                  : WideVector{simd::broadcast(1.0)};
      for (Index k = 0; k < terms(); ++k) {
        if (k >= skipped) {
          simd::store_first(&high(k - skipped, i), term.high, count);
          simd::store_first(&low(k - skipped, i), term.low, count);
        }
        before = std::exchange(term, (t * term).times_power_of_two(k == 0 ? 1 : 2) - before);
      }
    }
  }

  // Entry (p, k) is the coefficient of (x - origin)^p in term k.
  Matrix<DoubleDouble> to_monomials(double origin) const {
    Matrix<DoubleDouble> powers(degree_ + 1, terms(), DoubleDouble{});
    powers(0, 0) = unit_ > 0 ? DoubleDouble{origin} / unit_ : DoubleDouble{1};
    if (unit_ > 0) powers(1, 0) = DoubleDouble{1} / unit_;
    const DoubleDouble start = DoubleDouble::sum(origin, -frame_.centre) / frame_.scale;
    for (Index k = 1; k < terms(); ++k) {
      for (Index p = 0; p <= degree_; ++p) {
        const DoubleDouble raised = p > 0 ? powers(p - 1, k - 1) / frame_.scale : DoubleDouble{};
        const DoubleDouble times_t = powers(p, k - 1) * start + raised;
        powers(p, k) = k == 1 ? times_t : times_t.times_power_of_two(2) - powers(p, k - 2);
      }
    }
    return powers;
  }

 private:
  CurveFrame frame_;
  Index degree_;
  double unit_;  // 0 if there is an intercept.
};

Array combine(const Matrix<DoubleDouble>& powers, std::span<const DoubleDouble> coefficients) {
  std::vector<DoubleDouble> sums(powers.rows());
  for (Index p = 0; p < powers.rows(); ++p) {
    for (Index k = 0; k < powers.cols(); ++k) sums[p] = sums[p] + powers(p, k) * coefficients[k];
  }
  return rounded(sums);
}

// Degree 0 is a regression on a column of ones.
Solution regress(const Points& points, const ChebyshevBasis& basis, bool intercept,
                 const Job& job) {
  const Index columns = basis.terms() - static_cast<Index>(intercept);
  job.require_memory(sizeof(DoubleDouble) * static_cast<double>(points.size() * columns),
                     "holding the design matrix", "take a lower degree");
  const bool constant = !intercept && basis.unit() == 0;
  Matrix<double> high =
      constant ? Matrix<double>(1, points.size(), 1.0) : Matrix<double>(columns, points.size());
  Matrix<double> low =
      constant ? Matrix<double>(1, points.size(), 0.0) : Matrix<double>(columns, points.size());
  parallel_for(job, Blocks{points.size(), 4096}, Work(points.size(), columns, 32),
               [&](Range some) { basis.evaluate(points.x, some, high, low); });
  return points.regress(high.view().transposed(), low.view().transposed(), points.y, intercept,
                        job);
}

}  // namespace
}  // namespace curves

Curve fit_polynomial(std::span<const double> x, std::span<const double> y,
                     const PolynomialOptions& options, const Context& context) {
  const Job job(context);
  const Index degree = options.degree;
  const Index lowest = options.fit_intercept ? 0 : 1;
  require(degree >= lowest && degree <= curves::highest_degree, "degree is ", degree,
          ", but must be from ", lowest, " to ", curves::highest_degree);
  const auto points = curves::Points::of(x, y, options.sample_weight, job);
  const Index distinct = points.distinct(degree + 1, !options.fit_intercept);
  require(distinct >= degree + 1 - lowest, "degree ", degree, " needs ", degree + 1 - lowest,
          " distinct x", options.fit_intercept ? "" : " other than 0", ", but there are ", distinct,
          ": lower the degree");
  const curves::ChebyshevBasis basis(points, options);
  const bool intercept = options.fit_intercept && degree > 0;
  const curves::Solution solution = curves::regress(points, basis, intercept, job);
  require(solution.summary.collinear.empty(), "degree ", degree,
          " is more than these x can tell apart in double precision: lower it");

  const std::vector<DoubleDouble> coefficients = curves::coefficients_of(solution, intercept);
  const Matrix<DoubleDouble> powers = basis.to_monomials(0);
  Matrix<double> parameter_terms(powers.rows(), powers.cols());
  std::ranges::transform(std::span(powers.data(), powers.size()), parameter_terms.data(),
                         &DoubleDouble::high);
  Record record = points.record(basis.frame(), solution, intercept);
  if (!options.fit_intercept) record.set("unit", Array::scalar(basis.unit()));
  record.set("coefficients", curves::rounded(coefficients));
  record.set("parameters", curves::combine(powers, coefficients));
  record.set("parameter_terms", Array::of(std::move(parameter_terms)));
  record.set("origin", Array::scalar(points.origin()));
  record.set("local_parameters",
             curves::combine(basis.to_monomials(points.origin()), coefficients));
  return Curve(std::move(record));
}

}  // namespace dmx
