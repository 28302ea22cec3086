// The options and summaries that kernel ridge and the kernel discriminants share.
#pragma once

#include "dmx/kernel_ridge.hpp"
#include "dmx/search.hpp"
#include "fits.hpp"

namespace dmx::python {

template <>
void read_options(Fields& in, SearchGrid& to);
template <>
void add_summary(Record& record, const SolveSummary& summary);
template <>
void add_summary(Record& record, const SearchSummary& summary);

}  // namespace dmx::python
