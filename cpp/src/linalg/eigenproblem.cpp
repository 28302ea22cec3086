#include "linalg/eigenproblem.hpp"

#include <Eigen/Eigenvalues>

#include "base/checks.hpp"
#include "dmx/eigen.hpp"

namespace dmx {

Eigensystem symmetric_eigensystem(ConstView<double> matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(to_eigen(matrix));
  require(solver.info() == Eigen::Success,
          "the values overflow double precision: rescale the columns or the weights");
  Eigensystem result{{solver.eigenvalues().begin(), solver.eigenvalues().end()},
                     Matrix<double>(from_eigen(solver.eigenvectors()))};
  auto vectors = to_eigen(result.vectors.view());
  for (Index j = 0; j < vectors.cols(); ++j) {
    if (vectors.col(j).maxCoeff() < -vectors.col(j).minCoeff()) vectors.col(j) *= -1;
  }
  return result;
}

}  // namespace dmx
