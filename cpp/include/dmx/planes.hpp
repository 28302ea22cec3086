// Fitted planes. Each is a view of a record, cheap to copy and safe to share.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dmx/context.hpp"
#include "dmx/record.hpp"
#include "dmx/types.hpp"

namespace dmx {

struct Interval {
  Matrix<double> lower;
  Matrix<double> upper;
};

/// f(x) = coefficients x + intercepts. It is worked out about a centre, so it keeps its digits far
/// from the origin.
class Planes {
 public:
  const Record& record() const { return record_; }
  Index features() const { return coefficients().cols; }
  Index outputs() const { return coefficients().rows; }

  /// A row for each output.
  ConstView<double> coefficients() const { return record_.matrix<double>("coefficients"); }
  std::span<const double> intercepts() const { return record_.vector<double>("intercepts"); }

  /// f for each row of X, with a column an output.
  Matrix<double> evaluate(const Table& X, const Context& context = {}) const;

 protected:
  /// Throws `std::invalid_argument` unless the record is of this kind, and whole.
  Planes(Record record, std::string_view kind);

 private:
  Record record_;
};

/// Intervals and standard errors take the errors to be independent and normal, and a weight to be
/// a count of repeats. They throw if the fit had no more rows than coefficients.
class LinearRegressor : public Planes {
 public:
  static constexpr std::string_view kind = "linear_regressor";

  explicit LinearRegressor(Record source);

  Matrix<double> predict(const Table& X, const Context& context = {}) const {
    return evaluate(X, context);
  }

  /// Where a new target at each row falls with chance `level`.
  Interval predict_interval(const Table& X, double level = 0.95, const Context& context = {}) const;

  /// A row for each target: that of its intercept, and then those of its coefficients. They are NaN
  /// for collinear columns.
  Matrix<double> standard_errors() const;
};

class LinearClassifier : public Planes {
 public:
  static constexpr std::string_view kind = "linear_classifier";

  explicit LinearClassifier(Record source);

  /// The labels that occurred in the fit, rising.
  std::span<const int> classes() const { return record().vector<int>("classes"); }

  /// A score for each class. Two classes have one score, which is positive for the second.
  Matrix<double> decision_function(const Table& X, const Context& context = {}) const {
    return evaluate(X, context);
  }
  std::vector<int> predict(const Table& X, const Context& context = {}) const;

  /// These three throw unless the model is Fisher's.
  Matrix<double> predict_proba(const Table& X, const Context& context = {}) const;
  Matrix<double> predict_log_proba(const Table& X, const Context& context = {}) const;
  Matrix<double> transform(const Table& X, const Context& context = {}) const;
};

}  // namespace dmx
