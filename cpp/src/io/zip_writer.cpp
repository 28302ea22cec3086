// Every size is written in 64 bits, so a model beyond 4 GB takes no path of its own.
#include <algorithm>

#include "io/crc32.hpp"
#include "io/zip.hpp"
#include "io/zip_layout.hpp"

namespace dmx::io {
namespace {

template <class... Parts>
std::string packed(const Parts&... parts) {
  return (std::string(text_of(std::as_bytes(std::span(&parts, 1)))) + ...);
}

template <class... Values>
std::string zip64_extra(Values... values) {
  return packed(ExtraHeader{.length = 8 * sizeof...(values)}, std::uint64_t{values}...);
}

void in_chunks(const Member& member, Stage& stage, const Job& job, const Sink& use) {
  use(bytes_of(member.prefix));
  for (Bytes rest = member.bytes; !rest.empty();) {
    job.checkpoint();
    const std::size_t count = std::min<std::size_t>(rest.size(), chunk_bytes);
    use(rest.first(count));
    stage.advance(static_cast<double>(count));
    rest = rest.subspan(count);
  }
}

}  // namespace

void write_zip(const std::vector<Member>& members, const Sink& sink, const Job& job) {
  double total = 0;
  for (const Member& member : members) total += static_cast<double>(member.bytes.size());
  Stage stage(job, "saving", 2 * total);
  std::string directory;
  std::uint64_t offset = 0;
  for (const Member& member : members) {
    const std::uint64_t size = member.prefix.size() + member.bytes.size();
    CommonFields common{.name_length = static_cast<std::uint16_t>(member.name.size())};
    in_chunks(member, stage, job,
              [&](Bytes part) { common.checksum = crc32(part, common.checksum); });
    const auto named = [&](auto header, const std::string& extra) {
      header.common = common;
      header.common.extra_length = static_cast<std::uint16_t>(extra.size());
      return packed(header) + member.name + extra;
    };
    const std::string header = named(LocalHeader{}, zip64_extra(size, size));
    directory += named(DirectoryEntry{}, zip64_extra(size, size, offset));
    sink(bytes_of(header));
    in_chunks(member, stage, job, sink);
    offset += header.size() + size;
  }
  const Zip64End end{.entries_here = members.size(),
                     .entries = members.size(),
                     .directory_size = directory.size(),
                     .directory_offset = offset};
  directory += packed(end, Zip64EndLocator{.offset = offset + directory.size()}, End{});
  sink(bytes_of(directory));
}

}  // namespace dmx::io
