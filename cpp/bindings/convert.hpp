// Between Python's values and dmx's. Arguments become views, and results hand over their memory.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <span>

#include "dmx/context.hpp"
#include "dmx/kernels.hpp"
#include "dmx/record.hpp"
#include "dmx/types.hpp"

namespace dmx::python {

namespace py = pybind11;

/// From an aligned float64 or float32 matrix, or from (values, columns, offsets, width).
Table to_table(py::handle source);

/// From an aligned float64 matrix.
ConstView<double> to_view(py::handle source);

/// From a contiguous vector of exactly this type, or None.
template <class T>
std::span<const T> to_span(py::handle source);

/// From the matrix of `Kernel::encode`.
Kernel to_kernel(py::handle source);

/// From (kind, version, arrays). Arrays of a type that no model reads, such as names, are skipped.
Record to_record(py::handle source);

/// From (threads, memory limit, time limit, reporter class or None). Its hook checks for Ctrl-C.
Context to_context(py::handle source);

py::array from_array(const Array& array);
/// Of doubles, floats or flags.
template <class T>
py::array from_matrix(Matrix<T> matrix);
py::tuple from_record(const Record& record);

}  // namespace dmx::python
