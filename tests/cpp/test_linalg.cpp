#include <doctest.h>

#include "linalg/ldlt.hpp"
#include "linalg/pivoted_ldlt.hpp"
#include "linalg/qr.hpp"
#include "linalg/symmetric_solve.hpp"
#include "linalg/tridiagonal.hpp"
#include "linalg/vector.hpp"
#include "matrices.hpp"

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

TEST_CASE("products of any shape and order") {
  for (const Index rows : {1, 7, 401}) {
    for (const Index depth : {1, 5, 300}) {
      for (const Index cols : {1, 2, 3, 33, 390}) {
        const Matrix<double> a = random_matrix(rows, depth);
        const Matrix<double> b = random_matrix(depth, cols, 2);
        const Matrix<double> a_t(a.view().transposed());
        const Matrix<double> b_t(b.view().transposed());
        Matrix<double> c = product(a, b, job());
        CHECK(distance(c, plain_product(a, b)) < 1e-12);
        multiply<double>(a_t.view().transposed(), b_t.view().transposed(), c, Update::subtract);
        CHECK(distance(c, Matrix<double>(rows, cols, 0.0)) < 1e-12);
      }
    }
  }
}

TEST_CASE("symmetric products") {
  for (const Index size : {1, 50, 1601}) {
    const Matrix<double> a = gram_of_rank(size, 3, 1);
    for (const Index cols : {1, 2, 9}) {
      const Matrix<double> x = random_matrix(size, cols);
      CHECK(distance(upper_half(a).multiply(x, job()), plain_product(a, x)) < 1e-11);
    }
  }
}

TEST_CASE("LDLT solves and gives the inverse diagonal") {
  for (const Index size : {1, 2, 25, 192, 193, 450}) {
    const Matrix<double> a = gram_of_rank(size, 40, 0.5);
    const auto ldlt = Ldlt<double>::factor(upper_half(a), job()).value();
    Matrix<double> inverse = identity(size);
    ldlt.solve(inverse, job());
    CHECK(distance(plain_product(a, inverse), identity(size)) < 1e-11);
    Matrix<double> columns = identity(size);
    ldlt.solve(columns.view().middle_cols(0, 1), job());
    CHECK(distance(columns.view().middle_cols(0, 1), inverse.view().middle_cols(0, 1)) < 1e-11);
    const std::vector<double> diagonal = ldlt.inverse_diagonal(job());
    for (Index i = 0; i < size; ++i) REQUIRE(std::abs(diagonal[i] - inverse(i, i)) < 1e-11);
  }
  CHECK(!Ldlt<double>::factor(upper_half({{1, 2}, {2, 1}}), job()));
}

TEST_CASE("LDLT refuses a matrix with a repeated row") {
  for (Index size = 2; size < 260; ++size) {
    Matrix<double> rows = random_matrix(size, 300, size);
    std::copy_n(rows.row(size / 3), rows.cols(), rows.row(size - 1));
    REQUIRE(
        !Ldlt<double>::factor(upper_half(product(rows, rows.view().transposed(), job())), job()));
  }
}

TEST_CASE("QR keeps the cross products of narrow and wide rows, of any rank") {
  for (const Index cols : {1, 20, 128, 129, 192, 250}) {
    for (const Index count : {3, 64, 513}) {
      for (const bool repeated : {false, true}) {
        Matrix<double> rows = random_matrix(count, cols);
        for (Index i = 0; repeated && i < count; ++i) std::fill_n(rows.row(i), cols - 1, 1.0);
        Matrix<double> r(cols, cols, 0.0);
        absorb_rows(r, rows, job());
        absorb_rows(r, rows, job());
        Matrix<double> expected = plain_product(rows.view().transposed(), rows);
        scale(expected.data(), 2.0, expected.size());
        CHECK(distance(plain_product(r.view().transposed(), r), expected) < 1e-10);
      }
    }
  }
}

TEST_CASE("pivoting solves an indefinite matrix with a zero diagonal") {
  for (const Index size : {2, 9, 260}) {
    Matrix<double> a = random_matrix(size, size);
    mirror_upper(a.view());
    for (Index i = 0; i < size; ++i) a(i, i) = 0;
    const PivotedLdlt factors(upper_half(a), 1e-14, job());
    const Matrix<double> b = random_matrix(size, 3);
    CHECK(factors.rank() == size);
    CHECK(distance(plain_product(a, factors.solve(b, job())), b) < 1e-10);
  }
}

TEST_CASE("pivoting gives the pseudo-inverse") {
  for (const double sign : {1, -1}) {
    const Matrix<double> left = random_matrix(250, 70);
    Matrix<double> right(left.view().transposed());
    scale(right.data(), sign, right.size() / 2);
    const Matrix<double> a = plain_product(left, right);
    const PivotedLdlt factors(upper_half(a), 1e-10, job());
    CHECK(factors.rank() == 70);
    const Matrix<double> inverse = factors.solve(identity(250), job());
    const Matrix<double> projection = plain_product(a, inverse);
    CHECK(distance(plain_product(projection, a), a) < 1e-10);
    CHECK(distance(plain_product(inverse, projection), inverse) < 1e-10);
    CHECK(distance(projection, projection.view().transposed()) < 1e-10);
    CHECK(distance(projection, plain_product(inverse, a)) < 1e-10);
  }
}

TEST_CASE("single precision never shows in a solution") {
  for (const double ridge : {1.0, 1e-3, 1e-6}) {
    const Matrix<double> a = gram_of_rank(1200, 30, ridge);
    const Matrix<double> b = plain_product(a, random_matrix(1200, 1));
    const auto solution = solve_symmetric([&] { return upper_half(a); }, b, job());
    CHECK(solution.residual < 1e-13);
    CHECK(distance(solution.x, random_matrix(1200, 1)) < 1e-11 / ridge);
  }
}

TEST_CASE("an inconsistent system gets its least squares solution") {
  const auto solution =
      solve_symmetric([] { return upper_half({{1, 1}, {1, 1}}); }, {{1.0}, {3.0}}, job());
  CHECK(solution.singular);
  CHECK(distance(solution.x, Matrix<double>{{1.0}, {1.0}}) < 1e-14);
}

TEST_CASE("one tridiagonal reduction serves every shift") {
  const std::vector<double> shifts{1e-4, 1, -1};
  for (const Index size : {1, 2, 49, 192, 193, 410}) {
    const Tridiagonal reduced(upper_half(gram_of_rank(size, 1 + size / 2, 0)), job());
    const ShiftedSystems systems(reduced, shifts);
    const Matrix<double> diagonals = systems.inverse_diagonals(job());
    CHECK((size < 3 || !systems.is_definite(2)));
    for (Index s = 0; s < 2; ++s) {
      Matrix<double> rotated = identity(size);
      reduced.apply_q_transposed(rotated, job());
      Matrix<double> inverse = systems.solve(s, rotated);
      reduced.apply_q(inverse, size, job());
      const Matrix<double> a = gram_of_rank(size, 1 + size / 2, shifts[s]);
      CHECK(distance(plain_product(a, inverse), identity(size)) < 1e-8);
      for (Index i = 0; i < size; ++i)
        REQUIRE(std::abs(diagonals(s, i) / inverse(i, i) - 1) < 1e-9);
    }
  }
}

}  // namespace
}  // namespace dmx::test
