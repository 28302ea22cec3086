#include "linalg/eigenproblem.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

#include "base/checks.hpp"
#include "dmx/eigen.hpp"

namespace dmx {
namespace {

template <class Result>
Result collect(Eigen::ComputationInfo info, const Eigen::VectorXd& values,
               const Eigen::MatrixXd& vectors) {
  require(info == Eigen::Success,
          "the values overflow double precision: rescale the columns or the weights");
  Result result{{values.begin(), values.end()}, Matrix<double>(from_eigen(vectors))};
  auto columns = to_eigen(result.vectors.view());
  for (Index j = 0; j < columns.cols(); ++j) {
    if (columns.col(j).maxCoeff() < -columns.col(j).minCoeff()) columns.col(j) *= -1;
  }
  return result;
}

}  // namespace

Eigensystem symmetric_eigensystem(ConstView<double> matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(to_eigen(matrix));
  return collect<Eigensystem>(solver.info(), solver.eigenvalues(), solver.eigenvectors());
}

// BDCSVD is twice as fast at 48 rows and no faster at 10, and takes eight times as long to compile.
Svd left_svd(ConstView<double> matrix) {
  constexpr int options = int{Eigen::ComputeFullU} | int{Eigen::NoQRPreconditioner};
  const Eigen::JacobiSVD<Eigen::MatrixXd, options> solver(to_eigen(matrix));
  return collect<Svd>(solver.info(), solver.singularValues(), solver.matrixU());
}

}  // namespace dmx
