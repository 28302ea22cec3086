// Accuracy, per-class recall and balanced accuracy.
#include <map>

#include "base/checks.hpp"
#include "dmx/metrics.hpp"

namespace dmx {
namespace {

struct Tally {
  double correct = 0;
  double all = 0;

  void add(double weight, bool is_correct) {
    correct += is_correct ? weight : 0;
    all += weight;
  }
  double rate() const { return correct / all; }
};

}  // namespace

HitRates hit_rates(Labels y_true, Labels y_pred, const HitRateOptions& options) {
  require(!y_true.empty(), "y_true is empty, but needs at least one label");
  require(y_pred.size() == y_true.size(), "y_pred has ", y_pred.size(), " labels, but y_true has ",
          y_true.size());
  check_weights(options.sample_weight, std::ssize(y_true));

  Tally total;
  std::map<int, Tally> tallies;
  for (std::size_t i = 0; i < y_true.size(); ++i) {
    const double weight = options.sample_weight.empty() ? 1 : options.sample_weight[i];
    if (weight == 0) continue;
    total.add(weight, y_true[i] == y_pred[i]);
    tallies[y_true[i]].add(weight, y_true[i] == y_pred[i]);
  }
  const auto& class_weight = options.class_weight;
  require(class_weight.empty() || class_weight.size() == tallies.size(), "class_weight has ",
          class_weight.size(), " entries, but y_true has ", tallies.size(), " classes");

  HitRates rates;
  rates.total = total.rate();
  Tally mean;
  for (const auto& [label, tally] : tallies) {
    const double weight = class_weight.empty() ? 1 : class_weight[rates.classes.size()];
    require_non_negative("a class weight", weight);
    rates.classes.push_back(label);
    rates.by_class.push_back(tally.rate());
    mean.correct += weight * tally.rate();
    mean.all += weight;
  }
  require_positive("the sum of class_weight", mean.all);
  rates.mean = mean.rate();
  return rates;
}

}  // namespace dmx
