// Map-reduce fits whose requests and partial results travel as files, and Nystroem fits.
#include <doctest.h>

#include <sstream>

#include "dmx/dmx.hpp"
#include "matrices.hpp"
#include "trials.hpp"

namespace dmx::test {
namespace {

struct Rows {
  Matrix<double> X;
  Matrix<double> y{X.rows(), 1};
  std::vector<int> labels = std::vector<int>(X.rows());

  explicit Rows(Index count) : X(random_matrix(count, 4)) {
    for (Index i = 0; i < count; ++i) {
      y(i, 0) = std::sin(X(i, 0)) + X(i, 1);
      labels[i] = y(i, 0) > 0.3 ? 7 : -1;
    }
  }

  Record map_reduce(const Record& request) const {
    const auto carried = [](const Record& record) {
      std::stringstream wire;
      save(record, wire);
      return load(wire);
    };
    const std::vector<Index> cuts{0, 0, 1, X.rows() / 3, X.rows()};
    Record all;
    for (Index b = 0; b + 1 < std::ssize(cuts); ++b) {
      const Index count = cuts[b + 1] - cuts[b];
      const blocks::Block block{.X = X.view().middle_rows(cuts[b], count),
                                .y = y.view().middle_rows(cuts[b], count),
                                .labels = Labels(labels).subspan(cuts[b], count),
                                .number = b};
      all = blocks::merge(all, carried(blocks::answer(carried(request), block)));
    }
    return all;
  }
};

TEST_CASE("blocks give the models of the whole table") {
  const Rows rows(1500);
  const Matrix<double>& X = rows.X;
  const auto map_reduce = [&](const Record& request) { return rows.map_reduce(request); };
  CHECK(distance(blocks::fit_ridge(map_reduce).model.predict(X),
                 fit_ridge(X, rows.y).model.predict(X)) < 1e-12);
  CHECK(blocks::fit_fisher(map_reduce).model.predict(X) ==
        fit_fisher(X, rows.labels).model.predict(X));
  CHECK(blocks::fit_mean_classifier(map_reduce).predict(X) ==
        fit_mean_classifier(X, rows.labels).predict(X));
  CHECK(distance(blocks::fit_kernel_ridge(map_reduce, {.rank = 30}).model.predict(X),
                 fit_kernel_ridge(X, rows.y, {.rank = 30}).model.predict(X)) < 1e-9);
  CHECK(blocks::fit_kernel_fisher(map_reduce, {.rank = 30}).model.predict(X) ==
        fit_kernel_fisher(X, rows.labels, {.rank = 30}).model.predict(X));
  CHECK(blocks::fit_kmeans(map_reduce).summary.inertia < 1.02 * fit_kmeans(X).summary.inertia);
  CHECK(blocks::describe(map_reduce)[2].upper_quartile == stats::describe(X)[2].upper_quartile);
}

TEST_CASE("threads change no bit of a Nystroem fit") {
  const Rows rows(20'000);
  const auto files = [&](const Context& context) {
    const Table X = rows.X;
    const Kernel narrow = Kernel::laplacian(2);
    return std::vector{
        file_of(
            fit_kernel_ridge(X, rows.y, {.kernel = narrow, .rank = 400}, context).model.record()),
        file_of(fit_kernel_fisher_cv(X, rows.labels, {.grid = {{narrow}}, .rank = 40}, context)
                    .model.record()),
        file_of(fit_kernel_kmeans(X, {.n_init = 1, .max_iter = 5, .rank = 40}, context)
                    .model.record())};
  };
  CHECK(files({.threads = 1}) == files({.threads = 3}));
}

}  // namespace
}  // namespace dmx::test
