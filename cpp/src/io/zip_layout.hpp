// The fixed parts of a ZIP archive, as PKWARE's APPNOTE lays them out.
#pragma once

#include <cstdint>

namespace dmx::io {

/// A size or offset of 32 bits with this value stands for one in the ZIP64 extra field.
constexpr std::uint32_t zip64_marker = 0xFFFFFFFF;
constexpr std::uint16_t zip64_extra_id = 1;
/// Version 4.5 of the format, the first with ZIP64.
constexpr std::uint16_t zip64_version = 45;
/// Checksums and progress go by this many bytes, which stay in the cache between two uses.
constexpr std::uint64_t chunk_bytes = 1U << 19U;

#pragma pack(push, 1)

/// What both the central directory and a member's local header say of it.
struct CommonFields {
  std::uint16_t version_needed = zip64_version;
  std::uint16_t flags = 0;
  std::uint16_t compression = 0;
  std::uint16_t time = 0;
  std::uint16_t date = 0x21;  ///< The first day of 1980.
  std::uint32_t checksum = 0;
  std::uint32_t stored_size = zip64_marker;
  std::uint32_t size = zip64_marker;
  std::uint16_t name_length = 0;
  std::uint16_t extra_length = 0;
};

struct LocalHeader {
  std::uint32_t signature = 0x04034B50;
  CommonFields common = {};
};

struct DirectoryEntry {
  std::uint32_t signature = 0x02014B50;
  std::uint16_t made_by = zip64_version;
  CommonFields common = {};
  std::uint16_t comment_length = 0;
  std::uint16_t disk = 0;
  std::uint16_t internal_attributes = 0;
  std::uint32_t external_attributes = 0;
  std::uint32_t offset = zip64_marker;
};

struct ExtraHeader {
  std::uint16_t id = zip64_extra_id;
  std::uint16_t length = 0;
};

struct Zip64End {
  std::uint32_t signature = 0x06064B50;
  std::uint64_t length_of_rest = 44;
  std::uint16_t made_by = zip64_version;
  std::uint16_t version_needed = zip64_version;
  std::uint64_t disks = 0;
  std::uint64_t entries_here = 0;
  std::uint64_t entries = 0;
  std::uint64_t directory_size = 0;
  std::uint64_t directory_offset = 0;
};

struct Zip64EndLocator {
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
  std::uint32_t directory_size = zip64_marker;
  std::uint32_t directory_offset = zip64_marker;
  std::uint16_t comment_length = 0;
};

#pragma pack(pop)

}  // namespace dmx::io
