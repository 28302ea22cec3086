// Runs of bytes, and where a writer sends them.
#pragma once

#include <bit>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

namespace dmx::io {

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

using Bytes = std::span<const std::byte>;
using Sink = std::function<void(Bytes)>;

inline Bytes bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace dmx::io
