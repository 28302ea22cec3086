#include "harness.hpp"
#include "linalg/ldlt.hpp"
#include "linalg/pivoted_ldlt.hpp"
#include "linalg/symmetric_solve.hpp"
#include "linalg/tridiagonal.hpp"
#include "linalg/vector.hpp"
#include "matrices.hpp"
#include "simd/exp.hpp"

namespace dmx::test {
namespace {

const Job& job() {
  static const Context context{.threads = 2};
  static const Job shared(context);
  return shared;
}

Symmetric<double> upper_half(const Matrix<double>& full) {
  auto half = Symmetric<double>::zeros(full.rows(), job());
  for (Index i = 0; i < full.rows(); ++i) std::copy_n(&full(i, i), full.rows() - i, &half(i, i));
  return half;
}

Matrix<double> gram_of_rank(Index size, Index rank, double ridge) {
  const Matrix<double> rows = random_matrix(size, rank, size);
  Matrix<double> gram = product(rows, rows.view().transposed(), job());
  for (Index i = 0; i < size; ++i) gram(i, i) += ridge;
  return gram;
}

template <class T>
double worst_exp_error(double lowest) {
  double worst = 0;
  for (int step = 0; step <= 100000; ++step) {
    const auto x = static_cast<T>(lowest * std::pow(step / 1e5, 3));
    const long double exact = std::exp(static_cast<long double>(x));
    const long double error = std::abs(simd::exp_of_negative(simd::broadcast(x))[0] / exact - 1);
    worst = std::max(worst, static_cast<double>(error));
  }
  return worst / std::numeric_limits<T>::epsilon();
}

TEST(exp_is_within_two_ulp) {
  CHECK_BELOW(worst_exp_error<double>(-707), 2);
  CHECK_BELOW(worst_exp_error<float>(-86), 2);
  CHECK(simd::exp_of_negative(simd::broadcast(0.0))[0] == 1);
  CHECK(simd::exp_of_negative(simd::broadcast(-std::numeric_limits<double>::infinity()))[0] == 0);
}

template <class T>
void check_exp2(double lowest) {
  const auto exp2 = [](T x) {
    return simd::exp2_of_negative(std::array{simd::broadcast(x)})[0][0];
  };
  for (int step = 0; step <= 100000; ++step) {
    const auto x = static_cast<T>(lowest * std::pow(step / 1e5, 3));
    const long double exact = std::exp2(static_cast<long double>(x));
    const long double error = std::abs(exp2(x) / exact - 1);
    CHECK_BELOW(error, (2 - x) * std::numeric_limits<T>::epsilon());
  }
  CHECK(exp2(T{0}) == 1);
  for (const T far : {T{-2000}, T{-1e30F}, -std::numeric_limits<T>::infinity()}) {
    CHECK(exp2(far) == 0);
  }
}

TEST(exp2_errs_as_if_its_argument_were_rounded) {
  check_exp2<double>(-1020);
  check_exp2<float>(-124);
}

TEST(products_of_any_shape_and_order) {
  for (const Index rows : {1, 7, 401}) {
    for (const Index depth : {1, 5, 300}) {
      for (const Index cols : {1, 2, 3, 33, 390}) {
        const Matrix<double> a = random_matrix(rows, depth);
        const Matrix<double> b = random_matrix(depth, cols, 2);
        const Matrix<double> a_t(a.view().transposed());
        const Matrix<double> b_t(b.view().transposed());
        Matrix<double> c = product(a, b, job());
        CHECK_BELOW(distance(c, plain_product(a, b)), 1e-12);
        multiply<double>(a_t.view().transposed(), b_t.view().transposed(), c, Update::subtract);
        CHECK_BELOW(distance(c, Matrix<double>(rows, cols, 0.0)), 1e-12);
      }
    }
  }
}

TEST(symmetric_products) {
  for (const Index size : {1, 50, 1601}) {
    const Matrix<double> a = gram_of_rank(size, 3, 1);
    for (const Index cols : {1, 2, 9}) {
      const Matrix<double> x = random_matrix(size, cols);
      CHECK_BELOW(distance(upper_half(a).multiply(x, job()), plain_product(a, x)), 1e-11);
    }
  }
}

TEST(ldlt_solves_and_gives_the_inverse_diagonal) {
  for (const Index size : {1, 2, 25, 192, 193, 450}) {
    const Matrix<double> a = gram_of_rank(size, 40, 0.5);
    const auto ldlt = Ldlt<double>::factor(upper_half(a), job()).value();
    Matrix<double> inverse = identity(size);
    ldlt.solve(inverse, job());
    CHECK_BELOW(distance(plain_product(a, inverse), identity(size)), 1e-11);
    const std::vector<double> diagonal = ldlt.inverse_diagonal(job());
    for (Index i = 0; i < size; ++i) CHECK_BELOW(std::abs(diagonal[i] - inverse(i, i)), 1e-11);
  }
  CHECK(!Ldlt<double>::factor(upper_half({{1, 2}, {2, 1}}), job()));
}

TEST(pivoting_solves_an_indefinite_matrix_with_a_zero_diagonal) {
  for (const Index size : {2, 9, 260}) {
    Matrix<double> a = random_matrix(size, size);
    mirror_upper(a.view());
    for (Index i = 0; i < size; ++i) a(i, i) = 0;
    const PivotedLdlt factors(upper_half(a), 1e-14, job());
    const Matrix<double> b = random_matrix(size, 3);
    CHECK(factors.rank() == size);
    CHECK_BELOW(distance(plain_product(a, factors.solve(b, job())), b), 1e-10);
  }
}

TEST(pivoting_gives_the_pseudo_inverse) {
  for (const double sign : {1, -1}) {
    const Matrix<double> left = random_matrix(250, 70);
    Matrix<double> right(left.view().transposed());
    scale(right.data(), sign, right.size() / 2);
    const Matrix<double> a = plain_product(left, right);
    const PivotedLdlt factors(upper_half(a), 1e-10, job());
    CHECK(factors.rank() == 70);
    const Matrix<double> inverse = factors.solve(identity(250), job());
    const Matrix<double> projection = plain_product(a, inverse);
    CHECK_BELOW(distance(plain_product(projection, a), a), 1e-10);
    CHECK_BELOW(distance(plain_product(inverse, projection), inverse), 1e-10);
    CHECK_BELOW(distance(projection, projection.view().transposed()), 1e-10);
    CHECK_BELOW(distance(projection, plain_product(inverse, a)), 1e-10);
  }
}

TEST(single_precision_never_shows_in_a_solution) {
  for (const double ridge : {1.0, 1e-3, 1e-6}) {
    const Matrix<double> a = gram_of_rank(1200, 30, ridge);
    const Matrix<double> b = plain_product(a, random_matrix(1200, 1));
    const auto solution = solve_symmetric([&] { return upper_half(a); }, b, job());
    CHECK_BELOW(solution.residual, 1e-13);
    CHECK_BELOW(distance(solution.x, random_matrix(1200, 1)), 1e-11 / ridge);
  }
}

TEST(an_inconsistent_system_gets_its_least_squares_solution) {
  const auto solution =
      solve_symmetric([] { return upper_half({{1, 1}, {1, 1}}); }, {{1.0}, {3.0}}, job());
  CHECK(solution.singular);
  CHECK_BELOW(distance(solution.x, Matrix<double>{{1.0}, {1.0}}), 1e-14);
}

TEST(one_reduction_serves_every_shift) {
  const std::vector<double> shifts{1e-4, 1, -1};
  for (const Index size : {1, 2, 49, 410}) {
    const Tridiagonal reduced(upper_half(gram_of_rank(size, 1 + size / 2, 0)), job());
    const ShiftedSystems systems(reduced, shifts);
    const Matrix<double> diagonals = systems.inverse_diagonals(job());
    CHECK(size < 3 || !systems.is_definite(2));
    for (Index s = 0; s < 2; ++s) {
      Matrix<double> rotated = identity(size);
      reduced.apply_q_transposed(rotated, job());
      Matrix<double> inverse = systems.solve(s, rotated);
      reduced.apply_q(inverse, size, job());
      const Matrix<double> a = gram_of_rank(size, 1 + size / 2, shifts[s]);
      CHECK_BELOW(distance(plain_product(a, inverse), identity(size)), 1e-8);
      for (Index i = 0; i < size; ++i)
        CHECK_BELOW(std::abs(diagonals(s, i) / inverse(i, i) - 1), 1e-9);
    }
  }
}

}  // namespace
}  // namespace dmx::test
