// Covariance, correlation, simple linear regression and streaming moments, from the scatter matrix.
#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/header.hpp"
#include "dmx/stats.hpp"
#include "exact/pairs.hpp"
#include "exact/scatter.hpp"
#include "linalg/column_tile.hpp"
#include "linalg/vector.hpp"
#include "stats/input.hpp"

namespace dmx::stats {
namespace {

Scatter scatter_of(const RowSource& source, NanPolicy policy, const Job& job) {
  const auto d = static_cast<double>(source.cols());
  // The scatter matrix and the result, as two full matrices of doubles.
  constexpr double bytes_per_entry = 16;
  job.require_memory(bytes_per_entry * d * d, message("comparing ", source.cols(), " columns"),
                     "pass fewer, with a row for each observation");
  return policy == NanPolicy::omit ? Scatter::of_complete_rows(source, job)
                                   : Scatter::of(source, job);
}

// A scatter matrix, with the rounding errors of its merges if they were kept.
struct Products {
  const Scatter& scatter;
  const Symmetric<double>* errors = nullptr;

  double operator()(Index i, Index j) const {
    return scatter.products(i, j) + (errors == nullptr ? 0 : (*errors)(i, j));
  }

  double scaled_covariance(Index i, Index j, double ddof) const {
    if (!(scatter.weight > ddof)) return not_a_number;
    return (i == j ? scatter.squares[i].high : (*this)(i, j)) / (scatter.weight - ddof);
  }

  // Scales of opposite ends cancel first, and two of one end would overflow as a product.
  double covariance(Index i, Index j, double ddof) const {
    const double scaled = scaled_covariance(i, j, ddof);
    if (scatter.scale(i) == 1 && scatter.scale(j) == 1) return scaled;
    return std::ldexp(scaled, -std::ilogb(scatter.scale(i)) - std::ilogb(scatter.scale(j)));
  }

  template <class Entry>
  Matrix<double> mirrored(const Job& job, Entry entry) const {
    const Index d = scatter.cols();
    Matrix<double> result(d, d);
    const Blocks bands{d, 64};
    parallel_for(job, bands, Work(d, d, 32), [&](Range band) {
      for (Index i = band.first; i < band.end(); ++i) {
        for (Index j = i; j < d; ++j) result(i, j) = entry(i, j);
      }
    });
    parallel_for(job, bands, Work(d, d, 16), [&](Range band) {
      const auto [top, count] = band;
      transfer(result.view().block(0, top, top, count).transposed(),
               result.view().block(top, 0, count, top));
      mirror_upper(result.view().block(top, top, count, count));
    });
    return result;
  }

  Matrix<double> covariances(double ddof, const Job& job) const {
    require_non_negative("ddof", ddof);
    return mirrored(job, [&](Index i, Index j) { return covariance(i, j, ddof); });
  }

  Matrix<double> correlations(const Job& job) const {
    std::vector<double> norms(scatter.cols());
    for (Index j = 0; j < scatter.cols(); ++j) norms[j] = std::sqrt((*this)(j, j));
    return mirrored(job, [&](Index i, Index j) {
      const double bound = norms[i] * norms[j];
      if (!(bound > 0)) return not_a_number;
      const double ratio = (*this)(i, j) / bound;
      return std::abs(ratio) > 1 - 0x1p-51 ? std::copysign(1.0, ratio) : ratio;
    });
  }
};

Line line_of(const Scatter& both, Index column) {
  const double squares = both.products(0, 0);
  if (both.weight < 2 || std::isnan(squares)) return {not_a_number, not_a_number};
  require(squares > 0, "x is constant beside column ", column, " of y, so no line fits");
  const DoubleDouble slope = DoubleDouble{both.products(0, 1)} / squares;
  return {std::ldexp(slope.high, std::ilogb(both.scale(0)) - std::ilogb(both.scale(1))),
          (both.means[1] - slope * both.means[0]).high / both.scale(1)};
}

// For the calls that take no context.
Job one_thread() {
  static const Context context{.threads = 1};  // A job only views it.
  return Job(context);
}

template <class Statistic>
ByColumn each(Index cols, Statistic statistic) {
  ByColumn results(cols);
  for (Index j = 0; j < cols; ++j) results[j] = statistic(j);
  return results;
}

}  // namespace

Matrix<double> covariance(const Table& x, const Options& options, const Context& context) {
  const Job job(context);
  check_input(x, options, job);
  return Products{scatter_of({x}, options.nan_policy, job)}.covariances(options.ddof, job);
}

Matrix<double> correlation(const Table& x, const Options& options, const Context& context) {
  const Job job(context);
  check_input(x, options, job);
  return Products{scatter_of({x}, options.nan_policy, job)}.correlations(job);
}

std::vector<Line> fit_line(const Table& x, const Table& y, const Options& options,
                           const Context& context) {
  const Job job(context);
  check_input(x, options, job);
  check_values("y", y, options.nan_policy, job);
  require(x.cols() == 1, "x has ", x.cols(), " columns, but must have one");
  require(y.rows() == x.rows(), "y has ", y.rows(), " rows, but x has ", x.rows());
  require(x.rows() > 1, "x has one value, but a line needs two");
  std::vector<Line> lines(y.cols());
  ColumnTile tile;
  for (Index j = 0; j < y.cols(); ++j) {
    tile.read(y, {0, y.rows()}, {j, 1});
    lines[j] = line_of(scatter_of({x, column_view(tile.column(0))}, options.nan_policy, job), j);
  }
  return lines;
}

struct Moments::State {
  NanPolicy policy;
  Scatter scatter{0, {}, {}, Symmetric<double>(0), {}};
  Symmetric<double> errors{0};

  Products products() const { return {scatter, &errors}; }

  void add(const Scatter& more, const Job& job) {
    if (scatter.cols() > 0) return scatter.merge(more, &errors);
    State first{policy, more, Symmetric<double>::zeros(more.cols(), job)};
    *this = std::move(first);
  }
};

Moments::Moments(NanPolicy nan_policy) : state_(std::make_unique<State>(State{nan_policy})) {}
Moments::Moments(const Moments& other) : state_(std::make_unique<State>(*other.state_)) {}
Moments::~Moments() = default;

Moments& Moments::operator=(const Moments& other) {
  if (this != &other) state_ = std::make_unique<State>(*other.state_);
  return *this;
}

Moments::Moments(const Record& record) : Moments() {
  checked_header(record, kind);
  const auto policy = record.scalar<Index>("nan_policy");
  if (policy < 0 || policy > 2) record.reject("nan_policy", "is unknown");
  const auto count = record.scalar<Index>("count");
  if (count < 0 || count > Index{1} << 53) record.reject("count", "is out of range");
  const auto largest = record.vector<double>("largest");
  const Index d = std::ssize(largest);
  record.require_shape<double>("products", d, d);
  record.require_shape<double>("product_errors", d, d);
  *state_ = {static_cast<NanPolicy>(policy),
             {static_cast<double>(count),
              {largest.begin(), largest.end()},
              pairs_in(record, "means", d),
              Symmetric<double>::upper_of(record.matrix<double>("products")),
              pairs_in(record, "squares", d)},
             Symmetric<double>::upper_of(record.matrix<double>("product_errors"))};
}

Record Moments::record() const {
  const Scatter& scatter = state_->scatter;
  const auto full = [&](const Symmetric<double>& half) {
    return Array::of(
        state_->products().mirrored(one_thread(), [&](Index i, Index j) { return half(i, j); }));
  };
  Record record{.kind = std::string(kind)};
  record.set("nan_policy", Array::scalar(static_cast<Index>(nan_policy())));
  record.set("count", Array::scalar(count()));
  record.set("largest", Array::of(scatter.largest));
  record.set("means", array_of(scatter.means));
  record.set("squares", array_of(scatter.squares));
  record.set("products", full(scatter.products));
  record.set("product_errors", full(state_->errors));
  return record;
}

void Moments::update(const Table& x, const Context& context) {
  const Job job(context);
  check_values("X", x, nan_policy(), job);
  require(features() == 0 || x.cols() == features(), "X has ", x.cols(),
          " columns, but the rows before it had ", features());
  if (x.rows() > 0)
    state_->add(scatter_of({.table = x, .exact_means = true}, nan_policy(), job), job);
}

void Moments::merge(const Moments& other) {
  if (other.features() == 0) return;
  require(features() == 0 || other.features() == features(), "the other moments have ",
          other.features(), " columns, but these have ", features());
  Scatter theirs = other.state_->scatter;
  for (Index i = 0; i < theirs.cols(); ++i) {
    require(nan_policy() == NanPolicy::propagate || other.nan_policy() != NanPolicy::propagate ||
                std::isinf(theirs.largest[i]) || !std::isnan(theirs.means[i].high),
            "the other moments have taken in a NaN in column ", i, ", which nan_policy keeps out");
    for (Index j = i; j < theirs.cols(); ++j) theirs.products(i, j) += other.state_->errors(i, j);
  }
  const Context context;
  state_->add(theirs, Job(context));
}

NanPolicy Moments::nan_policy() const {
  return state_->policy;
}

Index Moments::count() const {
  return static_cast<Index>(state_->scatter.weight);
}

Index Moments::features() const {
  return state_->scatter.cols();
}

ByColumn Moments::mean() const {
  const Scatter& scatter = state_->scatter;
  return each(features(), [&](Index j) {
    return count() > 0 ? scatter.means[j].high / scatter.scale(j) : not_a_number;
  });
}

ByColumn Moments::variance(double ddof) const {
  require_non_negative("ddof", ddof);
  return each(features(), [&](Index j) { return state_->products().covariance(j, j, ddof); });
}

ByColumn Moments::standard_deviation(double ddof) const {
  require_non_negative("ddof", ddof);
  return each(features(), [&](Index j) {
    return std::sqrt(state_->products().scaled_covariance(j, j, ddof)) / state_->scatter.scale(j);
  });
}

Matrix<double> Moments::covariance(double ddof) const {
  return state_->products().covariances(ddof, one_thread());
}

Matrix<double> Moments::correlation() const {
  return state_->products().correlations(one_thread());
}

}  // namespace dmx::stats
