// Kernels and their Gram matrices.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "dmx/context.hpp"
#include "dmx/types.hpp"

namespace dmx {

/// A kernel, or a sum, product or multiple of kernels. A fit takes a `gamma` that is left out from
/// its data, as about 1 over the distance between typical rows: for the Gaussian, 1 over the sum of
/// the column variances. docs/kernels.md has each rule.
class Kernel {
 public:
  /// These numbers are stored in records, and never change.
  enum class Kind : std::uint8_t {
    linear = 0,
    polynomial = 1,
    gaussian = 2,
    laplacian = 3,
    sigmoid = 4,
    cosine = 5,
    precomputed = 6,
    sum = 7,
    product = 8,
    scaled = 9,
    matern = 10,
    chi_squared = 11,
    additive_chi_squared = 12,
    definite_chi_squared = 13,
  };

  struct Term {
    Kind kind = Kind::linear;
    std::optional<double> gamma = {};
    double degree = 0;    ///< Of a polynomial, or the `nu` of a Matern kernel.
    double constant = 0;  ///< `coef0`, or the factor of a scaled kernel.
    /// None, or a gamma for each column. A kernel then sets `gamma` to the largest.
    std::vector<double> column_gammas = {};

    bool takes_gamma() const;
  };

  /// <x, y>
  static Kernel linear();
  /// (gamma <x, y> + coef0)^degree
  static Kernel polynomial(double degree = 3, std::optional<double> gamma = {}, double coef0 = 1);
  /// The RBF kernel, exp(-gamma |x - y|^2).
  static Kernel gaussian(std::optional<double> gamma = {});
  /// exp(-gamma |x - y|_1)
  static Kernel laplacian(std::optional<double> gamma = {});
  /// tanh(gamma <x, y> + coef0), which is not positive semi-definite.
  static Kernel sigmoid(std::optional<double> gamma = {}, double coef0 = 1);
  /// <x, y> / (|x| |y|), and 0 for a row of zeros.
  static Kernel cosine();
  /// Of the Euclidean distance, with smoothness `nu` of 0.5, 1.5 or 2.5 and gamma = 1 / length
  /// scale^2.
  static Kernel matern(double nu = 1.5, std::optional<double> gamma = {});
  /// exp(-gamma sum (x - y)^2 / (x + y)), for values that are not negative.
  static Kernel chi_squared(std::optional<double> gamma = {});
  /// -sum (x - y)^2 / (x + y), or its positive semi-definite form sum 4 x y / (x + y). A fit that
  /// needs the latter takes it by itself: with an intercept, the two give the same model.
  static Kernel additive_chi_squared(bool definite = false);
  /// The table holds kernel values: column j is the kernel with training row j.
  static Kernel precomputed();

  /// From terms in postfix order: a sum, product or scaling follows its operands.
  explicit Kernel(std::vector<Term> terms);

  /// To and from the form in a record: a row (kind, gamma or NaN, degree, constant) a term,
  /// followed by any gammas of its columns and padded with NaN.
  Matrix<double> encode() const;
  static Kernel decode(ConstView<double> rows);

  /// The name of each kind, in the order of their numbers.
  static std::vector<std::string_view> kind_names();

  const std::vector<Term>& terms() const { return terms_; }
  bool is(Kind kind) const { return terms_.size() == 1 && terms_[0].kind == kind; }
  bool contains(Kind kind) const;
  bool lacks_gamma() const;
  /// Whether k(x + c, y + c) = k(x, y).
  bool ignores_shifts() const;
  /// Whether it refuses negative values, as the chi-squared kernels do.
  bool needs_non_negative() const;
  /// Whether every Gram matrix is positive semi-definite. Unknown, so false, if precomputed.
  bool is_definite() const;

  /// A copy with `gamma` wherever it was left out.
  Kernel with_gamma(double gamma) const;
  /// The same with a gamma for each column (automatic relevance determination, ARD), which
  /// multiplies that column's part of the distance. For the kernels that decay with a distance.
  Kernel with_column_gammas(const std::vector<double>& gammas) const;

  friend Kernel operator+(const Kernel& left, const Kernel& right);
  friend Kernel operator*(const Kernel& left, const Kernel& right);
  friend Kernel operator*(double factor, const Kernel& kernel);

 private:
  std::vector<Term> terms_;
};

/// The kernel between every two rows of X, exactly symmetric. `T` is the type of the result, float
/// or double; the sums are in double. A `gamma` that is left out is as in scikit-learn: 1 over the
/// number of columns, or 1 for the chi-squared kernel.
template <class T = double>
Matrix<T> gram(const Table& X, const Kernel& kernel, const Context& context = {});

/// The kernel between each row of X and each row of Y.
template <class T = double>
Matrix<T> gram(const Table& X, const Table& Y, const Kernel& kernel, const Context& context = {});

}  // namespace dmx
