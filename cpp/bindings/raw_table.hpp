// A raw table comes from Python as (columns, first row). A column is (name, type, values, levels):
// numbers and None, codes and a list of texts, or a list of cells and None.
#pragma once

#include "casters.hpp"
#include "dmx/preprocessing.hpp"

namespace dmx::python {

RawTable to_raw_table(py::handle source);

/// Adds what an encoder found out about the columns.
void add_encoding(Record& record, const TableEncoderSummary& summary);

/// Each as (column, message).
std::vector<std::pair<std::string, std::string>> pairs_of(const std::vector<Notice>& notices);

}  // namespace dmx::python

namespace pybind11::detail {

template <>
struct type_caster<dmx::RawTable>
    : dmx::python::Argument<dmx::RawTable, dmx::python::to_raw_table> {};

}  // namespace pybind11::detail
