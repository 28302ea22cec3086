#include "auto_kernel/posterior.hpp"

#include <atomic>

#include "auto_kernel/precision.hpp"
#include "linalg/ldlt.hpp"
#include "linalg/triangular.hpp"
#include "linalg/vector.hpp"

namespace dmx::auto_kernel {
namespace {

// The landmarks' variance is raised by this share, which keeps K - Q positive definite in rounding.
template <class T>
constexpr double jitter = sizeof(T) == 4 ? 1e-3 : 1e-7;
// So many leaves hold their sums at once, to be added in order.
constexpr Index wave_leaves = 32;

// out(i, k) = left_scales(i) right_scales(k) (1 + the kernel of the two points)
template <class T>
void scaled_kernel(const ArdKernel& kernel, ConstView<T> left, const T* left_scales,
                   ConstView<T> right, const T* right_scales, MatrixView<T> out) {
  constexpr Index strip_rows = 32;
  const Blocks strips{out.rows, strip_rows};
  for (Index s = 0; s < strips.count(); ++s) {
    const auto [first, count] = strips[s];
    distances<T>(kernel, left.middle_cols(first, count), right, out.middle_rows(first, count));
    apply_shape<T>(kernel.shape, out.middle_rows(first, count));
    for (Index i = first; i < first + count; ++i) {
      T* row = out.row(i);
      const T own = left_scales[i];
      for (Index k = 0; k < out.cols; ++k) row[k] = own * right_scales[k] * (row[k] + 1);
    }
  }
}

template <class T>
Symmetric<T> scaled_gram(const ArdKernel& kernel, ConstView<T> points, const std::vector<T>& scales,
                         T shift, const Job& job) {
  const Index n = points.cols;
  Symmetric<T> matrix(n);
  parallel_for(job, matrix.bands(), Work(n, n, points.rows + 16), [&](Range band) {
    const Range rest = matrix.from(band.first);
    scaled_kernel<T>(kernel, points.middle_cols(band.first, band.count), &scales[band.first],
                     points.middle_cols(rest.first, rest.count), &scales[rest.first],
                     matrix.block(band, rest));
    for (Index i = band.first; i < band.end(); ++i) matrix(i, i) += shift;
  });
  return matrix;
}

// X <- inverse(R) X, where the factored matrix is R R'.
template <class T>
void whiten(const Ldlt<T>& factors, MatrixView<T> x, const Job& job) {
  solve_lower(factors.factors(), x, job);
  for (Index i = 0; i < x.rows; ++i)
    scale(x.row(i), 1 / std::sqrt(factors.factors()(i, i)), x.cols);
}

// With S the roots of the precisions and V the landmarks' whitened covariance with a leaf times S,
// the matrix to invert is the sum of V'V over all leaves and of each leaf's B = I + S K S - V'V.
template <class T>
class Solver {
 public:
  Solver(const ArdKernel& kernel, const Basis& basis, const Normals& sites, Posterior& posterior)
      : kernel_(kernel),
        basis_(basis),
        sites_(sites),
        posterior_(posterior),
        landmarks_(basis.landmarks.view()),
        m_(landmarks_.cols()),
        landmark_scales_(m_, static_cast<T>(std::sqrt(kernel.amplitude))) {}

  bool solve(const Job& job) {
    if (m_ > 0) {
      const auto shift = static_cast<T>(jitter<T> * kernel_.amplitude);
      prior_ =
          Ldlt<T>::factor(scaled_gram<T>(kernel_, landmarks_, landmark_scales_, shift, job), job);
      if (!prior_) return false;
    }
    for (system_ = 0; system_ < sites_.systems().count(); ++system_) {
      scores_ = sites_.systems()[system_];
      if (m_ > 0 && !solve_landmarks(job)) return false;
      if (!for_leaves({0, basis_.leaves()}, job,
                      [&](Index k, const Job& own) { return finish_leaf(k, own); })) {
        return false;
      }
    }
    return true;
  }

 private:
  struct Leaf {
    Matrix<T> cross;  // V
    Matrix<T> sides;  // V', and then S times the sites' means.
    std::optional<Ldlt<T>> factors;
  };

  template <class Body>
  bool for_leaves(Range leaves, const Job& job, Body body) const {
    const Index size = basis_.points.cols() / basis_.leaves();
    const int members = team_size(job, leaves.count, Work(leaves.count, size, size, size));
    std::atomic<bool> solved = true;
    run_team(job, members, leaves.count, [&](Index k, int) {
      if (solved && !body(leaves.first + k, job.split(members))) solved = false;
    });
    return solved;
  }

  Leaf open_leaf(Range rows, const Job& job) const {
    const Matrix<T> points(basis_.points.view().middle_cols(rows.first, rows.count));
    Leaf leaf{Matrix<T>(m_, rows.count), Matrix<T>(rows.count, m_ + scores_.count), {}};
    std::vector<T> scales(rows.count);
    for (Index i = 0; i < rows.count; ++i) {
      const double root = std::sqrt(sites_.precisions(rows.first + i, system_));
      scales[i] = static_cast<T>(root * std::sqrt(kernel_.amplitude));
      for (Index c = 0; c < scores_.count; ++c) {
        leaf.sides(i, m_ + c) =
            static_cast<T>(root * sites_.means(rows.first + i, scores_.first + c));
      }
    }
    Symmetric<T> matrix = scaled_gram<T>(kernel_, points, scales, 1, job);
    if (m_ > 0) {
      scaled_kernel<T>(kernel_, landmarks_, landmark_scales_.data(), points, scales.data(),
                       leaf.cross);
      whiten<T>(*prior_, leaf.cross, job);
      matrix.update(leaf.cross, leaf.cross, Update::subtract, job);
      copy(ConstView<T>(leaf.cross).transposed(), leaf.sides.view().middle_cols(0, m_));
    }
    leaf.factors = Ldlt<T>::factor(std::move(matrix), job);
    return leaf;
  }

  // The whitened landmarks have the posterior precision A = I + sum of V inverse(B) V'.
  bool solve_landmarks(const Job& job) {
    const Index width = m_ + scores_.count;
    Symmetric<double> precision = shifted(Symmetric<double>::zeros(m_, job), 1);
    Matrix<double> means(m_, scores_.count, 0.0);
    const Blocks waves{basis_.leaves(), wave_leaves};
    for (Index w = 0; w < waves.count(); ++w) {
      std::vector<Symmetric<T>> sums(waves[w].count);
      const bool solved = for_leaves(waves[w], job, [&](Index k, const Job& own) {
        Leaf leaf = open_leaf(basis_.leaf(k), own);
        if (!leaf.factors) return false;
        whiten<T>(*leaf.factors, leaf.sides, own);
        Symmetric<T>& sum = sums[k - waves[w].first] = Symmetric<T>::zeros(width, own);
        sum.update(leaf.sides, leaf.sides, Update::add, own);
        return true;
      });
      if (!solved) return false;
      for (const Symmetric<T>& sum : sums) {
        for (Index i = 0; i < m_; ++i) {
          for (Index k = i; k < m_; ++k) precision(i, k) += sum(i, k);
          for (Index c = 0; c < scores_.count; ++c) means(i, c) += sum(i, m_ + c);
        }
      }
    }
    const auto factors = Ldlt<double>::factor(std::move(precision), job);
    if (!factors) return false;
    factors->solve(means, job);
    means_ = Matrix<T>(means.view());
    Matrix<double> root(m_, m_, 0.0);
    for (Index i = 0; i < m_; ++i) root(i, i) = 1;
    whiten<double>(*factors, root, job);
    root_ = Matrix<T>(root.view().transposed());
    return true;
  }

  bool finish_leaf(Index k, const Job& job) const {
    const Range rows = basis_.leaf(k);
    Leaf leaf = open_leaf(rows, job);
    if (!leaf.factors) return false;
    leaf.factors->solve(leaf.sides, job);
    std::vector<double> diagonal = leaf.factors->inverse_diagonal(job);
    const MatrixView<T> solution = leaf.sides.view().middle_cols(m_, scores_.count);
    if (m_ > 0) {
      const ConstView<T> solved_cross = leaf.sides.view().middle_cols(0, m_);
      multiply<T>(solved_cross, means_, solution, Update::subtract);
      Matrix<T> spread(rows.count, m_);
      multiply<T>(solved_cross, root_, spread, Update::assign, job);
      for (Index i = 0; i < rows.count; ++i) diagonal[i] -= dot(spread.row(i), spread.row(i), m_);
      write_landmark_coefficients(k, leaf.cross, solution, job);
    }
    if (!std::ranges::all_of(diagonal, [](double value) { return value > 0; })) return false;
    write_cavities<T>(sites_, system_, rows, solution, diagonal, kernel_.amplitude,
                      posterior_.cavities);
    for (Index i = 0; i < rows.count; ++i) {
      const double root = std::sqrt(sites_.precisions(rows.first + i, system_));
      for (Index c = 0; c < scores_.count; ++c) {
        posterior_.coefficients(rows.first + i, scores_.first + c) = root * solution(i, c);
      }
    }
    return true;
  }

  // The landmarks carry what the other leaves say.
  void write_landmark_coefficients(Index k, const Matrix<T>& cross, ConstView<T> solution,
                                   const Job& job) const {
    Matrix<T> others = means_;
    multiply<T>(cross, solution, others, Update::subtract);
    for (Index i = 0; i < m_; ++i) {
      scale(others.row(i), 1 / std::sqrt(prior_->factors()(i, i)), others.cols());
    }
    solve_upper(prior_->factors(), others.view(), job);
    for (Index i = 0; i < m_; ++i) {
      std::copy_n(others.row(i), others.cols(),
                  &posterior_.landmark_coefficients(k * m_ + i, scores_.first));
    }
  }

  const ArdKernel& kernel_;
  const Basis& basis_;
  const Normals& sites_;
  Posterior& posterior_;
  Matrix<T> landmarks_;
  Index m_;
  std::vector<T> landmark_scales_;
  std::optional<Ldlt<T>> prior_;
  Index system_ = 0;
  Range scores_;
  Matrix<T> means_;  // Of the whitened landmarks,
  Matrix<T> root_;   // and a root of their covariance.
};

}  // namespace

Posterior solve_posterior(const ArdKernel& kernel, const Basis& basis, const Normals& sites,
                          const Job& job) {
  return in_enough_precision(kernel, sites, [&]<class T>() -> std::optional<Posterior> {
    const Index scores = sites.means.cols();
    Posterior posterior{Matrix<double>(basis.points.cols(), scores),
                        Matrix<double>(basis.leaves() * basis.landmarks.cols(), scores), sites};
    if (!Solver<T>(kernel, basis, sites, posterior).solve(job)) return std::nullopt;
    return posterior;
  });
}

}  // namespace dmx::auto_kernel
