// The fits as a C++ user meets them. The Python tests hold them to their references.
#include <vector>

#include "dmx/dmx.hpp"
#include "harness.hpp"
#include "matrices.hpp"

namespace dmx::test {
namespace {

// Two rings, labelled 7 within and -1 without.
struct Rings {
  Matrix<double> X;
  std::vector<int> y;

  explicit Rings(Index rows, std::uint64_t seed = 1) : X(random_matrix(rows, 2, seed)) {
    for (Index i = 0; i < rows; ++i) y.push_back(std::hypot(X(i, 0), X(i, 1)) < 0.7 ? 7 : -1);
  }

  double hit_rate(const KernelClassifier& model) const {
    return hit_rates(y, model.predict(X)).total;
  }
};

TEST(gram_of_a_combined_kernel) {
  const Matrix<double> X{{0, 1}, {2, 3}};
  const Matrix<double> expected{{3, std::exp(-4) + 6}, {std::exp(-4) + 6, 27}};
  CHECK_BELOW(distance(gram(X, Kernel::gaussian(0.5) + 2 * Kernel::linear()), expected), 1e-14);
}

TEST(kernel_ridge_leaves_residuals_of_alpha_times_the_coefficients) {
  const Matrix<double> X = random_matrix(300, 3);
  const Matrix<double> y = random_matrix(300, 1, 2);
  const auto fit = fit_kernel_ridge(X, y, {.kernel = Kernel::laplacian(), .alpha = 0.25});
  Matrix<double> restored = fit.model.predict(X);
  for (Index i = 0; i < 300; ++i) restored(i, 0) += 0.25 * fit.model.coefficients()(i, 0);
  CHECK_BELOW(distance(restored, y), 1e-11);
  CHECK_BELOW(fit.summary.residual, 1e-11);
}

TEST(a_search_gives_leave_one_out_residuals) {
  const Matrix<double> X{{1}, {2}, {3}};
  const std::vector<double> y{1, 2, 4};
  const auto fit = fit_kernel_ridge_cv(X, column_view(y),
                                       {.grid = {.kernels = {Kernel::linear()}, .alphas = {1}},
                                        .fit_intercept = false,
                                        .standardize = false});
  const Matrix<double> expected{{-1. / 7}, {-4. / 11}, {1.5}};
  CHECK_BELOW(distance(fit.summary.loo_residuals, expected), 1e-14);
}

TEST(the_interpolant_meets_its_targets) {
  const Matrix<double> X = random_matrix(40, 5);
  const Matrix<double> y = random_matrix(40, 2, 2);
  CHECK_BELOW(distance(fit_kernel_interpolator(X, y).model.predict(X), y), 1e-9);
}

TEST(every_discriminant_parts_two_rings_with_its_defaults) {
  const Rings fitted(300);
  const Rings held(300, 2);
  CHECK(held.hit_rate(fit_least_squares_discriminator(fitted.X, fitted.y).model) > 0.93);
  CHECK(held.hit_rate(fit_kernel_fisher(fitted.X, fitted.y).model) > 0.93);
  CHECK(held.hit_rate(fit_sparse_kernel_fisher(fitted.X, fitted.y).model) > 0.93);
  CHECK(held.hit_rate(fit_kernel_fisher_cv(fitted.X, fitted.y).model) > 0.93);
}

TEST(a_model_is_its_record) {
  const Rings rings(50);
  const KernelClassifier model = fit_kernel_fisher(rings.X, rings.y).model;
  Record record = model.record();
  CHECK(distance(KernelClassifier(record).predict_proba(rings.X), model.predict_proba(rings.X)) ==
        0);
  CHECK_THROWS(std::invalid_argument, "not a kernel_regressor", KernelRegressor{record});
  record.set("basis", Array::of(Matrix<double>(49, 2, 0.0)));
  CHECK_THROWS(std::invalid_argument, "'basis'", KernelClassifier{record});
}

TEST(a_fit_refuses_bad_input_and_too_little_memory) {
  Rings rings(500);
  CHECK_THROWS(std::invalid_argument, "alpha is -1",
               fit_kernel_fisher(rings.X, rings.y, {.alpha = -1}));
  CHECK_THROWS(MemoryLimitError, "500 rows needs",
               fit_kernel_fisher(rings.X, rings.y, {}, {.memory_limit = 1000}));
  rings.X(3, 1) = NAN;
  CHECK_THROWS(std::invalid_argument, "NaN at row 3, column 1",
               fit_kernel_fisher(rings.X, rings.y));
}

TEST(the_hook_cancels_a_fit) {
  const Rings rings(3000);
  const Context cancelling{.progress = [](const Progress&) { return false; }};
  CHECK_THROWS(Cancelled, "cancelled", fit_kernel_fisher_cv(rings.X, rings.y, {}, cancelling));
}

TEST(svc_separates_rings_and_starts_warm) {
  const Rings rings(600);
  const auto fit = fit_svc(rings.X, rings.y, {.kernel = Kernel::gaussian(2), .C = 10});
  CHECK(fit.summary.termination == Termination::converged);
  CHECK_BELOW(fit.summary.gap, 1e-3);
  CHECK_BELOW(0.97, Rings(500, 2).hit_rate(fit.model));
  const auto again =
      fit_svc(rings.X, rings.y, {.kernel = Kernel::gaussian(2), .C = 10, .warm_start = &fit.model});
  CHECK(again.summary.iterations[0] == 0);
}

TEST(a_hard_margin_needs_a_kernel_that_separates) {
  const Rings rings(300);
  CHECK_THROWS(NotSeparable, "classes -1 and 7", fit_max_margin(rings.X, rings.y));
  const auto fit = fit_max_margin(rings.X, rings.y, {.kernel = Kernel::polynomial(2)});
  CHECK(rings.hit_rate(fit.model) == 1);
}

TEST(svr_takes_the_flattest_line_in_its_tube) {
  const Matrix<double> X{{0}, {1}, {2}};
  const std::vector<double> y{0, 2, 4};
  const auto fit = fit_svr(X, y, {.kernel = Kernel::linear(), .C = 10, .epsilon = 0.5});
  CHECK_BELOW(distance(fit.model.predict(X), Matrix<double>{{0.5}, {2}, {3.5}}), 1e-9);
}

TEST(one_class_svm_flags_a_far_row) {
  const auto fit = fit_one_class_svm(random_matrix(400, 2), {.kernel = Kernel::gaussian(0.2)});
  CHECK(fit.model.predict(Matrix<double>{{0, 0}, {9, 9}}) == std::vector{1, -1});
}

TEST(every_clustering_finds_two_groups_and_labels_new_rows) {
  const Matrix<float> X{{0}, {1}, {2}, {10}, {11}, {12}};
  const auto parts = [](const auto& model) {
    const std::vector<int> labels = model.predict(Matrix<double>{{-1}, {4}, {8}, {12}});
    return labels[0] == labels[1] && labels[1] != labels[2] && labels[2] == labels[3];
  };
  const auto fit = fit_kmeans(X, {.n_clusters = 2});
  CHECK(parts(fit.model) && fit.summary.inertia == 4 && fit.model.points()(1, 0) == 11);
  CHECK(parts(fit_kernel_kmeans(X, {.n_clusters = 2}).model));
  CHECK(parts(fit_agglomerative(X).model));
  CHECK(parts(fit_divisive(X, {.cut = {.height = 5}}).model));
  CHECK(choose_k(X).best == 2);
}

TEST(a_hierarchy_is_cut_anywhere_and_its_tree_is_checked) {
  const Matrix<double> X{{0}, {1}, {5}};
  const Matrix<double> expected{{0, 1, 1, 2}, {2, 3, 4.5, 3}};
  CHECK(distance(linkage(X, Linkage::average), expected) == 0);
  CHECK(distance(linkage_of_pairs(std::vector{1.0, 5.0, 4.0}, Linkage::average), expected) == 0);
  const Hierarchy model = fit_agglomerative(X, {.linkage = Linkage::average}).model;
  CHECK(model.cut_at(2) == model.cut(2));
  Record record = model.record();
  record.set("linkage", Array::of(Matrix<double>{{0, 1, 1, 2}, {2, 4, 4.5, 3}}));
  CHECK_THROWS(std::invalid_argument, "not a tree", Hierarchy{record});
}

}  // namespace
}  // namespace dmx::test
