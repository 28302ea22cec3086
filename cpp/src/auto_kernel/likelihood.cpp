#include "auto_kernel/likelihood.hpp"

#include "auto_kernel/precision.hpp"
#include "base/random.hpp"
#include "linalg/inverse.hpp"
#include "linalg/vector.hpp"

namespace dmx::auto_kernel {
namespace {

template <class T>
class Block {
 public:
  Block(const ArdKernel& kernel, RowList parameter_of, ConstView<double> points,
        const Normals& sites, const Job& job)
      : kernel_(kernel),
        parameter_of_(parameter_of),
        sites_(sites),
        job_(job),
        n_(points.cols),
        points_(points),
        values_(n_, n_),
        slopes_(n_, n_) {
    distances<T>(kernel, points_, points_, values_);
    apply_shape<T>(kernel.shape, values_, slopes_);
  }

  // It works with B = S C S = I + S K S, where S holds the roots of the precisions.
  bool add_system(Index system, Random& random, BlockEvidence& result) const {
    const Range scores = sites_.systems()[system];
    std::vector<T> roots(n_);
    Matrix<T> scaled(n_, scores.count);
    for (Index i = 0; i < n_; ++i) {
      roots[i] = static_cast<T>(std::sqrt(sites_.precisions(i, system)));
      for (Index c = 0; c < scores.count; ++c) {
        scaled(i, c) = roots[i] * static_cast<T>(sites_.means(i, scores.first + c));
      }
    }
    const auto factors = Ldlt<T>::factor(scaled_covariance(roots), job_);
    if (!factors) return false;
    Matrix<T> solution = scaled;
    factors->solve(solution, job_);
    Matrix<T> inverse = inverse_of(*factors, job_);
    std::vector<double> diagonal(n_);
    for (Index i = 0; i < n_; ++i) diagonal[i] = inverse(i, i);
    write_cavities<T>(sites_, system, {0, n_}, solution, diagonal, kernel_.amplitude,
                      result.cavities);

    Evidence& sum = result.evidence;
    const Index noise = std::ssize(sum.gradient) - 1;
    const auto count = static_cast<double>(scores.count);
    std::vector<T> signs(scores.count, 1);
    for (T& sign : signs) sign = random.below(2) == 0 ? 1 : -1;
    // Row p is S C_p a, for the mixture of scores.
    Matrix<T> images(noise + 1, n_, T{});
    std::vector<T> mixed(n_);
    for (Index i = 0; i < n_; ++i) {
      const double fit = dot(solution.row(i), scaled.row(i), scores.count);
      const double by_noise =
          count * diagonal[i] - dot(solution.row(i), solution.row(i), scores.count);
      sum.value +=
          (fit + count * std::log(factors->factors()(i, i) / sites_.precisions(i, system))) / 2;
      sum.gradient[noise] += by_noise / 2;
      sum.gradient[noise - 1] += (count - fit - by_noise) / 2;
      images(noise, i) = dot(solution.row(i), signs.data(), scores.count);
      images(noise - 1, i) = dot(scaled.row(i), signs.data(), scores.count) - images(noise, i);
      mixed[i] = roots[i] * images(noise, i);
    }
    add_weights(roots, inverse, solution, mixed, images, sum.gradient);

    Matrix<T> weighted(images.rows(), n_);
    Matrix<T> information(images.rows(), images.rows());
    multiply<T>(images, inverse, weighted, Update::assign, job_);
    multiply<T>(weighted, images.view().transposed(), information);
    for (Index p = 0; p <= noise; ++p) {
      for (Index q = 0; q <= noise; ++q) {
        sum.information(p, q) += (information(p, q) + information(q, p)) / 4;
      }
    }
    return true;
  }

 private:
  Symmetric<T> scaled_covariance(const std::vector<T>& roots) const {
    Symmetric<T> matrix(n_);
    for (Index i = 0; i < n_; ++i) {
      const T factor = static_cast<T>(kernel_.amplitude) * roots[i];
      T* row = &matrix(i, i);
      for (Index k = i; k < n_; ++k) row[k - i] = factor * roots[k] * (values_(i, k) + 1);
      row[0] += 1;
    }
    return matrix;
  }

  // The derivative of K by the logarithm of a weight w is -amplitude w d slope.
  void add_weights(const std::vector<T>& roots, const Matrix<T>& inverse, const Matrix<T>& solution,
                   const std::vector<T>& mixed, Matrix<T>& images,
                   std::vector<double>& gradient) const {
    const Matrix<T> by_score(solution.view().transposed());
    const auto count = static_cast<T>(solution.cols());
    std::vector<double> totals(kernel_.features());
    Matrix<T> sums(kernel_.features(), n_);
    std::vector<T> first(n_);
    std::vector<T> second(n_);
    for (Index i = 0; i < n_; ++i) {
      if (i % 64 == 0) job_.checkpoint();
      for (Index k = 0; k < n_; ++k) first[k] = count * inverse(i, k);
      for (Index c = 0; c < solution.cols(); ++c) {
        add_scaled(first.data(), -solution(i, c), by_score.row(c), n_);
      }
      const T root = roots[i];
      for (Index k = 0; k < n_; ++k) first[k] *= root * roots[k] * slopes_(i, k);
      for (Index k = 0; k < n_; ++k) second[k] = root * mixed[k] * slopes_(i, k);
      sum_distances<T>(kernel_, points_, i, first.data(), second.data(), totals.data(), sums);
    }
    for (Index j = 0; j < kernel_.features(); ++j) {
      const double factor = -kernel_.amplitude * kernel_.weights[j];
      gradient[parameter_of_[j]] += factor * totals[j] / 2;
      add_scaled(images.row(parameter_of_[j]), static_cast<T>(factor), sums.row(j), n_);
    }
  }

  const ArdKernel& kernel_;
  RowList parameter_of_;
  const Normals& sites_;
  const Job& job_;
  Index n_;
  Matrix<T> points_;
  Matrix<T> values_;
  Matrix<T> slopes_;
};

}  // namespace

void Evidence::add(const Evidence& other) {
  value += other.value;
  add_scaled(gradient.data(), 1.0, other.gradient.data(), std::ssize(gradient));
  add_scaled(information.data(), 1.0, other.information.data(), information.size());
}

BlockEvidence block_evidence(const ArdKernel& kernel, RowList parameter_of, Index parameters,
                             ConstView<double> points, const Normals& sites, std::uint64_t seed,
                             const Job& job) {
  return in_enough_precision(kernel, sites, [&]<class T>() -> std::optional<BlockEvidence> {
    const Block<T> block(kernel, parameter_of, points, sites, job);
    BlockEvidence result{Evidence(parameters), sites};
    Random random(seed);
    for (Index system = 0; system < sites.systems().count(); ++system) {
      if (!block.add_system(system, random, result)) return std::nullopt;
    }
    return result;
  });
}

}  // namespace dmx::auto_kernel
