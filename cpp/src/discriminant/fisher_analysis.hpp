// From a ridge regression on the class indicators to Fisher's discriminant (optimal scoring:
// Hastie, Buja and Tibshirani, 1995).
//
// Let Y(i, c) = 1 / sqrt(weight of class c) for the class c of row i, and let F be its fit. The
// eigenvectors t of Y' W F give the projections F t, and an eigenvalue is the share of its
// projection's penalised scatter that lies between the classes.
#pragma once

#include <vector>

#include "dmx/discriminant.hpp"
#include "kernels/ridge_system.hpp"

namespace dmx {

class FisherAnalysis {
 public:
  /// Checks the labels and the rule. The sample must outlive this object.
  FisherAnalysis(const Sample& sample, Labels y, Index table_rows, const FisherRule& rule);

  const Classes& classes() const { return classes_; }

  /// Y, or plain indicators of 0 and 1.
  Matrix<double> targets(bool scaled = true) const;

  /// From a regression on `targets()`, with its intercept and its leave-one-out residuals.
  Fit<KernelClassifier, FisherSummary> finish(const KernelSpace& space, const Selection& basis,
                                              const RidgeSolution& regression,
                                              const Job& job) const;

 private:
  struct Projection {
    Matrix<double> directions;   // From fitted targets to projections.
    Matrix<double> class_means;  // A row for each class.
    std::vector<double> separations;
  };
  struct Scoring {
    Matrix<double> weights;
    std::vector<double> offsets;
  };

  Projection find_projection(const Matrix<double>& residuals) const;
  Matrix<double> project_left_out(const Matrix<double>& loo_residuals, const Projection& projection,
                                  const Job& job) const;
  Matrix<double> spread_about_means(Matrix<double> points, const Matrix<double>& class_means,
                                    const Job& job) const;
  Scoring normal_scoring(const Matrix<double>& class_means, const Matrix<double>& spread,
                         const Job& job) const;

  const Sample& sample_;
  Classes classes_;
  double total_weight_;
  std::vector<double> priors_;
  Index components_;
};

}  // namespace dmx
