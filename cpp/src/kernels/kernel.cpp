#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/checks.hpp"
#include "dmx/kernels.hpp"
#include "kernels/traits.hpp"

namespace dmx {
namespace {

using Kind = Kernel::Kind;
using Term = Kernel::Term;

// Kind, gamma, degree and constant. Any gammas of the columns follow.
constexpr Index fixed_fields = 4;

void check(const Term& term) {
  const KernelTraits& traits = traits_of(term.kind);
  require(term.column_gammas.empty() || traits.decays, "the ", traits.name,
          " kernel cannot have a gamma for each column: only the rbf, laplacian, matern and chi2 "
          "kernels can");
  for (const double gamma : term.column_gammas) require_non_negative("each gamma", gamma);
  if (term.gamma) require_non_negative("gamma", *term.gamma);
  if (term.kind == Kind::matern) {
    require(term.degree == 0.5 || term.degree == 1.5 || term.degree == 2.5, "nu is ", term.degree,
            ", but must be 0.5, 1.5 or 2.5");
  }
  require_non_negative("degree", term.degree);
  if (term.kind == Kind::scaled) require_positive("the factor of a kernel", term.constant);
  require_finite("coef0", term.constant);
}

Kernel join(const Kernel& left, const Kernel& right, Kind how) {
  std::vector<Term> terms = left.terms();
  terms.insert(terms.end(), right.terms().begin(), right.terms().end());
  terms.push_back({how});
  return Kernel(std::move(terms));
}

}  // namespace

Kernel::Kernel(std::vector<Term> terms) : terms_(std::move(terms)) {
  std::vector<int> depths;  // Of the kernels so far. Evaluating one recurses that deep.
  for (Term& term : terms_) {
    check(term);
    if (!term.column_gammas.empty()) term.gamma = std::ranges::max(term.column_gammas);
    const int operands = traits_of(term.kind).operands;
    require(std::ssize(depths) >= operands, "a sum, product or scaling lacks its kernels");
    int depth = 0;
    for (int k = 0; k < operands; ++k, depths.pop_back())
      depth = std::max(depth, depths.back() + 1);
    require(depth <= 2000, "the kernel nests more than 2000 sums, products and scalings");
    depths.push_back(depth);
  }
  require(depths.size() == 1, "the terms make ", depths.size(), " kernels, but must make one");
  require(is(Kind::precomputed) || !contains(Kind::precomputed),
          "a precomputed kernel cannot be part of another: combine the matrices instead");
}

bool Kernel::Term::takes_gamma() const {
  return !traits_of(kind).gamma_grid.empty();
}

std::vector<std::string_view> Kernel::kind_names() {
  std::vector<std::string_view> names;
  for (const KernelTraits& traits : all_kernel_traits()) names.push_back(traits.name);
  return names;
}

Matrix<double> Kernel::encode() const {
  Index columns = 0;
  for (const Term& term : terms_)
    columns = std::max<Index>(columns, std::ssize(term.column_gammas));
  Matrix<double> rows(std::ssize(terms_), fixed_fields + columns,
                      std::numeric_limits<double>::quiet_NaN());
  for (Index i = 0; i < rows.rows(); ++i) {
    const Term& term = terms_[i];
    rows(i, 0) = static_cast<double>(term.kind);
    if (term.gamma) rows(i, 1) = *term.gamma;
    rows(i, 2) = term.degree;
    rows(i, 3) = term.constant;
    std::ranges::copy(term.column_gammas, rows.row(i) + fixed_fields);
  }
  return rows;
}

Kernel Kernel::decode(ConstView<double> rows) {
  require(rows.cols >= fixed_fields, "an encoded kernel has ", rows.cols,
          " columns, but must have at least ", fixed_fields);
  const auto kinds = static_cast<double>(all_kernel_traits().size());
  std::vector<Term> terms(rows.rows);
  for (Index i = 0; i < rows.rows; ++i) {
    const double kind = rows(i, 0);
    require(kind >= 0 && kind < kinds && kind == std::floor(kind), "there is no kernel of kind ",
            kind, ": if a newer release wrote it, upgrade dmx");
    Term& term = terms[i];
    term = {static_cast<Kind>(static_cast<int>(kind)), {}, rows(i, 2), rows(i, 3)};
    if (!std::isnan(rows(i, 1))) term.gamma = rows(i, 1);
    for (Index j = fixed_fields; j < rows.cols; ++j) term.column_gammas.push_back(rows(i, j));
    while (!term.column_gammas.empty() && std::isnan(term.column_gammas.back())) {
      term.column_gammas.pop_back();
    }
  }
  return Kernel(std::move(terms));
}

bool Kernel::contains(Kind kind) const {
  return std::ranges::any_of(terms_, [kind](const Term& term) { return term.kind == kind; });
}

bool Kernel::lacks_gamma() const {
  return std::ranges::any_of(terms_,
                             [](const Term& term) { return term.takes_gamma() && !term.gamma; });
}

bool Kernel::ignores_shifts() const {
  return std::ranges::all_of(terms_, [](const Term& term) {
    const KernelTraits& traits = traits_of(term.kind);
    return traits.measure == Measure::squared_euclidean || traits.measure == Measure::manhattan ||
           traits.operands > 0;
  });
}

bool Kernel::needs_non_negative() const {
  return std::ranges::any_of(terms_, [](const Term& term) {
    const Measure measure = traits_of(term.kind).measure;
    return measure == Measure::chi_squared || measure == Measure::harmonic;
  });
}

bool Kernel::is_definite() const {
  return std::ranges::all_of(
      terms_, [](const Term& term) { return traits_of(term.kind).is_definite(term); });
}

Kernel Kernel::with_column_gammas(const std::vector<double>& gammas) const {
  require(!gammas.empty(), "gamma is empty, but must have a value for each column");
  std::vector<Term> terms = terms_;
  for (Term& term : terms) {
    if (term.takes_gamma() && !term.gamma) term.column_gammas = gammas;
  }
  return Kernel(std::move(terms));
}

Kernel Kernel::with_gamma(double gamma) const {
  std::vector<Term> terms = terms_;
  for (Term& term : terms) {
    if (term.takes_gamma() && !term.gamma) term.gamma = gamma;
  }
  return Kernel(std::move(terms));
}

Kernel operator+(const Kernel& left, const Kernel& right) {
  return join(left, right, Kind::sum);
}

Kernel operator*(const Kernel& left, const Kernel& right) {
  return join(left, right, Kind::product);
}

Kernel operator*(double factor, const Kernel& kernel) {
  std::vector<Term> terms = kernel.terms();
  terms.push_back({Kind::scaled, {}, 0, factor});
  return Kernel(std::move(terms));
}

}  // namespace dmx
