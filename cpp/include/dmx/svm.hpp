// Support vector machines: classification, regression and novelty detection.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <vector>

#include "dmx/context.hpp"
#include "dmx/kernels.hpp"
#include "dmx/models.hpp"
#include "dmx/types.hpp"

namespace dmx {

struct SvmSolverOptions {
  /// The fit ends when no two rows break the optimality conditions by more, in units of the score.
  double tol = 1e-3;
  /// The most steps for one machine. -1 is a hundred million.
  Index max_iter = -1;
  /// Megabytes for kernel values. More can be quicker when there are many columns.
  double cache_size = 200;
  /// Sets aside rows that seem settled. The closing check covers all rows either way.
  bool shrinking = true;
};

/// What a Gaussian or other `gamma` that is left out becomes.
enum class DefaultGamma : std::uint8_t {
  by_column = 0,  ///< As in every other fit: see `Kernel`.
  pooled = 1,     ///< scikit-learn's "scale": 1 over the columns times the variance of all entries.
};

/// A classifier has a machine for each pair of classes, in the order (0, 1), (0, 2), ... (1, 2),
/// ...
struct SvmSummary {
  /// That of the first machine that did not converge, if there is one.
  Termination termination = Termination::converged;
  /// The most by which any machine breaks its optimality conditions, in double precision.
  double gap = 0;
  /// The largest k(x, x). The fit is harder the larger this times C is.
  double kernel_scale = 0;
  std::vector<Index> iterations = {};
  /// The dual objective of each machine, which the fit minimises.
  std::vector<double> objectives = {};
  /// 1 / |w| for each machine: how far the scores 0 and 1 lie apart in the kernel's space.
  std::vector<double> margins = {};
};

struct SvcOptions {
  Kernel kernel = Kernel::gaussian();
  /// The price of a row within the margin. Smaller is smoother, and infinity is the hard margin.
  double C = 1;
  /// Multiplies C for the rows of a label. Unlike `sample_weight`, it leaves gamma as it is.
  std::map<int, double> class_weight = {};
  /// Calibrates each machine on five folds. The model then predicts the likeliest class.
  bool probability = false;
  /// Draws those folds.
  std::uint64_t seed = 0;
  /// Gives a tied vote to the class with the best score, not to the first.
  bool break_ties = false;
  /// Gives each column mean 0 and deviation 1 first. The model repeats that step.
  bool standardize = false;
  DefaultGamma default_gamma = DefaultGamma::by_column;
  SvmSolverOptions solver = {};
  Weights sample_weight = {};
  /// An earlier fit to the same rows, to start from. It changes the time, and not the answer.
  const KernelExpansion* warm_start = nullptr;
};

/// One against one. X may be sparse, here and in the fits below.
Fit<KernelClassifier, SvmSummary> fit_svc(const Table& X, Labels y, const SvcOptions& options = {},
                                          const Context& context = {});

struct MaxMarginOptions {
  Kernel kernel = Kernel::linear();
  bool break_ties = false;
  bool standardize = false;
  SvmSolverOptions solver = {};
  /// These only drop rows, and weigh the default gamma and the standardisation.
  Weights sample_weight = {};
};

/// Two classes overlap, or lie closer than double precision can tell from that.
class NotSeparable : public std::invalid_argument {
 public:
  NotSeparable(int first, int second);

  int first_label;
  int second_label;
};

/// The widest margin with no row inside. Throws `NotSeparable` if two classes have none.
Fit<KernelClassifier, SvmSummary> fit_max_margin(const Table& X, Labels y,
                                                 const MaxMarginOptions& options = {},
                                                 const Context& context = {});

struct SvrOptions {
  Kernel kernel = Kernel::gaussian();
  /// The price of a unit of error beyond `epsilon`.
  double C = 1;
  /// Errors up to this cost nothing. Larger gives fewer support vectors.
  double epsilon = 0.1;
  bool standardize = false;
  DefaultGamma default_gamma = DefaultGamma::by_column;
  SvmSolverOptions solver = {};
  Weights sample_weight = {};
  const KernelExpansion* warm_start = nullptr;
};

Fit<KernelRegressor, SvmSummary> fit_svr(const Table& X, std::span<const double> y,
                                         const SvrOptions& options = {},
                                         const Context& context = {});

struct OneClassSvmOptions {
  Kernel kernel = Kernel::gaussian();
  /// At most this share of the rows lie outside, and at least this share are support vectors.
  double nu = 0.5;
  bool standardize = false;
  DefaultGamma default_gamma = DefaultGamma::by_column;
  SvmSolverOptions solver = {};
  Weights sample_weight = {};
  const KernelExpansion* warm_start = nullptr;
};

Fit<KernelDetector, SvmSummary> fit_one_class_svm(const Table& X,
                                                  const OneClassSvmOptions& options = {},
                                                  const Context& context = {});

}  // namespace dmx
