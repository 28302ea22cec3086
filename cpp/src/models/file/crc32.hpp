// The checksum of ZIP archives.
#pragma once

#include <cstdint>

#include "models/file/bytes.hpp"

namespace dmx::file {

/// `before` is the checksum of all that came before these bytes.
std::uint32_t crc32(Bytes bytes, std::uint32_t before = 0);

}  // namespace dmx::file
