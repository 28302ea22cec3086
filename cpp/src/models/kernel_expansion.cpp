#include <utility>

#include "base/checks.hpp"
#include "dmx/models.hpp"
#include "models/expansion_record.hpp"
#include "models/expansion_values.hpp"

namespace dmx {
namespace {

constexpr int format_version = 1;

Record checked_header(Record record, std::string_view kind) {
  require(record.kind == kind, "the record holds a ", record.kind, ", not a ", kind);
  require(record.version >= 1 && record.version <= format_version, "the record has format version ",
          record.version, ", but this release reads up to ", format_version, ": upgrade dmx");
  return record;
}

}  // namespace

KernelExpansion::KernelExpansion(Record record, std::string_view kind)
    : record_(checked_header(std::move(record), kind)),
      kernel_(Kernel::decode(record_.matrix<double>("kernel"))) {
  check_expansion(record_, kernel_);
}

Index KernelExpansion::features() const {
  return record_.scalar<Index>("n_features");
}

Matrix<double> KernelExpansion::evaluate(const Table& X, const Context& context) const {
  const Job job(context);
  return ExpansionValues(*this, X, outputs(), job)({0, X.rows()});
}

}  // namespace dmx
