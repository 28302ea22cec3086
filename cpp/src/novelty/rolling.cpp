// The rolling statistics of a whole table.
#include "base/checks.hpp"
#include "dmx/novelty.hpp"
#include "novelty/stream.hpp"

namespace dmx::novelty {
namespace {

Matrix<double> roll(const Rule& rule, const Table& x, const Times& times, const Context& context) {
  const Job job(context);
  Stream stream(rule);
  require_dense("x", x);
  stream.check(x.rows(), x.cols(), times);
  job.require_memory(8 * static_cast<double>(x.rows()) * static_cast<double>(x.cols()),
                     "rolling over x", "take fewer columns at a time");
  Matrix<double> answers(x.rows(), x.cols());
  stream.roll(x, times, {answers}, job);
  return answers;
}

}  // namespace

Matrix<double> rolling_mean(const Table& x, const Window& window, const Times& times,
                            const Context& context) {
  return roll(Rule::of(Statistic::mean, window), x, times, context);
}

Matrix<double> rolling_std(const Table& x, const Window& window, const Times& times, double ddof,
                           const Context& context) {
  return roll(Rule::of(Statistic::deviation, window, ddof), x, times, context);
}

Matrix<double> rolling_zscore(const Table& x, const Window& window, const Times& times,
                              const Context& context) {
  return roll(Rule::of(Statistic::score, window), x, times, context);
}

}  // namespace dmx::novelty
