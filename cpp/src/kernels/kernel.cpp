#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/checks.hpp"
#include "dmx/kernels.hpp"

namespace dmx {
namespace {

using Kind = Kernel::Kind;
using Term = Kernel::Term;

int operands(Kind kind) {
  if (kind == Kind::sum || kind == Kind::product) return 2;
  return kind == Kind::scaled ? 1 : 0;
}

void check(const Term& term) {
  if (term.gamma) require_non_negative("gamma", *term.gamma);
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
  for (const Term& term : terms_) {
    check(term);
    require(std::ssize(depths) >= operands(term.kind),
            "a sum, product or scaling lacks its kernels");
    int depth = 0;
    for (int k = 0; k < operands(term.kind); ++k, depths.pop_back())
      depth = std::max(depth, depths.back() + 1);
    require(depth <= 2000, "the kernel nests more than 2000 sums, products and scalings");
    depths.push_back(depth);
  }
  require(depths.size() == 1, "the terms make ", depths.size(), " kernels, but must make one");
  require(is(Kind::precomputed) || !contains(Kind::precomputed),
          "a precomputed kernel cannot be part of another: combine the matrices instead");
}

Kernel Kernel::linear() {
  return Kernel({Term{Kind::linear}});
}

Kernel Kernel::polynomial(double degree, std::optional<double> gamma, double coef0) {
  return Kernel({Term{Kind::polynomial, gamma, degree, coef0}});
}

Kernel Kernel::gaussian(std::optional<double> gamma) {
  return Kernel({Term{Kind::gaussian, gamma}});
}

Kernel Kernel::laplacian(std::optional<double> gamma) {
  return Kernel({Term{Kind::laplacian, gamma}});
}

Kernel Kernel::sigmoid(std::optional<double> gamma, double coef0) {
  return Kernel({Term{Kind::sigmoid, gamma, 0, coef0}});
}

Kernel Kernel::cosine() {
  return Kernel({Term{Kind::cosine}});
}

Kernel Kernel::precomputed() {
  return Kernel({Term{Kind::precomputed}});
}

Matrix<double> Kernel::encode() const {
  Matrix<double> rows(std::ssize(terms_), 4);
  for (Index i = 0; i < rows.rows(); ++i) {
    rows(i, 0) = static_cast<double>(terms_[i].kind);
    rows(i, 1) = terms_[i].gamma.value_or(std::numeric_limits<double>::quiet_NaN());
    rows(i, 2) = terms_[i].degree;
    rows(i, 3) = terms_[i].constant;
  }
  return rows;
}

Kernel Kernel::decode(ConstView<double> rows) {
  require(rows.cols == 4, "an encoded kernel has ", rows.cols, " columns, but must have 4");
  std::vector<Term> terms(rows.rows);
  for (Index i = 0; i < rows.rows; ++i) {
    const double kind = rows(i, 0);
    require(kind >= 0 && kind <= static_cast<double>(Kind::scaled) && kind == std::floor(kind),
            "there is no kernel of kind ", kind);
    terms[i] = {static_cast<Kind>(static_cast<int>(kind)), {}, rows(i, 2), rows(i, 3)};
    if (!std::isnan(rows(i, 1))) terms[i].gamma = rows(i, 1);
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
    return term.kind == Kind::gaussian || term.kind == Kind::laplacian || operands(term.kind) > 0;
  });
}

bool Kernel::is_definite() const {
  return std::ranges::none_of(terms_, [](const Term& term) {
    if (term.kind == Kind::polynomial) {
      return term.constant < 0 || term.degree != std::floor(term.degree);
    }
    return term.kind == Kind::sigmoid || term.kind == Kind::precomputed;
  });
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
