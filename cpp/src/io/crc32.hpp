// The checksum of ZIP archives.
#pragma once

#include <cstdint>

#include "io/bytes.hpp"

namespace dmx::io {

/// `before` is the checksum of all that came before these bytes.
std::uint32_t crc32(Bytes bytes, std::uint32_t before = 0);

}  // namespace dmx::io
