// The fixed parts of a ZIP archive, as PKWARE's APPNOTE lays them out.
#pragma once

#include <cstdint>

namespace dmx::io {

/// A size or offset of 32 bits with this value stands for one in a `wide_fields` block.
constexpr std::uint32_t is_wide = 0xFFFFFFFF;
constexpr std::uint16_t wide_fields = 1;
/// Version 4.5 of the format, the first with fields of 64 bits.
constexpr std::uint16_t zip64 = 45;
/// Checksums and progress go by this many bytes, which stay in the cache between two uses.
constexpr std::uint64_t chunk_bytes = 1U << 19U;

#pragma pack(push, 1)

/// What both the directory and a member's own header say of it.
struct Facts {
  std::uint16_t version_needed = zip64;
  std::uint16_t flags = 0;
  std::uint16_t compression = 0;
  std::uint16_t time = 0;
  std::uint16_t date = 0x21;  ///< The first day of 1980.
  std::uint32_t checksum = 0;
  std::uint32_t stored_size = is_wide;
  std::uint32_t size = is_wide;
  std::uint16_t name_length = 0;
  std::uint16_t extra_length = 0;
};

struct MemberHeader {
  std::uint32_t signature = 0x04034B50;
  Facts facts = {};
};

struct DirectoryEntry {
  std::uint32_t signature = 0x02014B50;
  std::uint16_t made_by = zip64;
  Facts facts = {};
  std::uint16_t comment_length = 0;
  std::uint16_t disk = 0;
  std::uint16_t internal_attributes = 0;
  std::uint32_t external_attributes = 0;
  std::uint32_t offset = is_wide;
};

struct ExtraHeader {
  std::uint16_t id = wide_fields;
  std::uint16_t length = 0;
};

struct WideEnd {
  std::uint32_t signature = 0x06064B50;
  std::uint64_t length_of_rest = 44;
  std::uint16_t made_by = zip64;
  std::uint16_t version_needed = zip64;
  std::uint64_t disks = 0;
  std::uint64_t entries_here = 0;
  std::uint64_t entries = 0;
  std::uint64_t directory_size = 0;
  std::uint64_t directory_offset = 0;
};

struct WideEndLocator {
  std::uint32_t signature = 0x07064B50;
  std::uint32_t disk = 0;
  std::uint64_t offset = 0;
  std::uint32_t disk_count = 1;
};

struct End {
  std::uint32_t signature = 0x06054B50;
  std::uint32_t disks = 0;
  std::uint16_t entries_here = 0xFFFF;
  std::uint16_t entries = 0xFFFF;
  std::uint32_t directory_size = is_wide;
  std::uint32_t directory_offset = is_wide;
  std::uint16_t comment_length = 0;
};

#pragma pack(pop)

}  // namespace dmx::io
