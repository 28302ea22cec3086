#include "preprocessing/scaling.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "dmx/preprocessing.hpp"

namespace dmx {

Scaling Scaling::standard(const ColumnMoments& moments) {
  Scaling scaling{moments.mean, moments.deviation};
  std::ranges::replace(scaling.scale, 0.0, 1.0);
  return scaling;
}

Scaling Scaling::of(const Table& X, Weights weights, bool standardize, const Job& job) {
  if (!standardize) return {};
  return standard(ColumnMoments::of(X, WeightedSubset::of(X.rows(), weights), job));
}

void Scaling::store(Record& record) const {
  if (!centre.empty()) record.set("centre", Array::of(centre));
  if (!scale.empty()) record.set("scale", Array::of(scale));
}

Scaling Scaling::stored(const Record& record) {
  const auto read = [&](std::string_view name) -> std::vector<double> {
    if (!record.has(name)) return {};
    const std::span<const double> values = record.vector<double>(name);
    return {values.begin(), values.end()};
  };
  return {read("centre"), read("scale")};
}

void Scaling::check_stored(const Record& record, Index features) {
  for (const std::string_view name : {"centre", "scale"}) {
    if (record.has(name)) record.require_shape<double>(name, features, 1);
  }
}

std::pair<std::vector<double>, std::vector<double>> standard_scaling(const Table& X,
                                                                     Weights weights,
                                                                     const Context& context) {
  const Job job(context);
  check_table("X", X, job);
  Scaling scaling = Scaling::of(X, weights, true, job);
  return {std::move(scaling.centre), std::move(scaling.scale)};
}

}  // namespace dmx
