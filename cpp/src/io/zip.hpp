// The plainest kind of ZIP archive: members one after another, neither compressed nor encrypted.
#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "base/job.hpp"
#include "io/bytes.hpp"

namespace dmx::io {

/// Its content is `prefix` and then `bytes`.
struct Member {
  std::string name;
  std::string prefix = {};
  Bytes bytes = {};
  std::shared_ptr<const void> owner = nullptr;
};

/// The same members always give the same bytes.
void write_zip(const std::vector<Member>& members, const Sink& sink, const Job& job);

/// Reads an archive that has a member named `mark`, and checks every checksum. The members have no
/// prefix, and their bytes start at a cache line. They take no more memory than the archive's size.
std::vector<Member> read_zip(std::istream& stream, std::string_view mark, const Job& job);

}  // namespace dmx::io
