// Files on the disk. A device, pipe or socket is an invalid argument. Any other failure is a
// `std::filesystem::filesystem_error` that names the path.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>

#include "io/bytes.hpp"

namespace dmx::io {

std::ifstream open_to_read(const std::filesystem::path& path);

/// An atomic write: makes `path` hold what `write` sends to its sink, or else leaves it as it was.
/// An old file keeps its permissions, and a link still points to it.
void replace(const std::filesystem::path& path, const std::function<void(const Sink&)>& write);

}  // namespace dmx::io
