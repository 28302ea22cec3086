// One array in NumPy's .npy format, version 1: of a plain type, and in row-major order.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dmx/record.hpp"
#include "io/zip.hpp"

namespace dmx::io {

/// Both throw `std::invalid_argument` unless the name is a word, the type is plain and the shape
/// fits the bytes. Neither copies the values.
Member to_npy(const std::string& name, const RawArray& array);
std::pair<std::string, RawArray> from_npy(const Member& member);

/// NumPy's text is UTF-32, padded with zeros. These take ASCII and give UTF-8.
RawArray text_array(const std::vector<std::string>& texts, std::vector<Index> shape);
std::vector<std::string> texts_in(std::string_view name, const RawArray& array);

}  // namespace dmx::io
