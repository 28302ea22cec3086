#include <algorithm>
#include <istream>

#include "base/checks.hpp"
#include "io/crc32.hpp"
#include "io/zip.hpp"
#include "io/zip_layout.hpp"

namespace dmx::io {
namespace {

using Size = std::uint64_t;

void require_intact(bool holds, std::string_view fault) {
  require(holds, "the file is damaged: ", fault);
}

// A stretch of the file, read from its front. Nothing beyond it is read or allocated for.
class Stretch {
 public:
  Stretch(std::istream& stream, Size begin, Size end) : stream_(stream), at_(begin), end_(end) {}

  Size position() const { return at_; }
  Size left() const { return end_ - at_; }

  Stretch take(Size count) {
    require_intact(count <= left(), "it declares a size beyond its own");
    at_ += count;
    return {stream_, at_ - count, at_};
  }

  void read(void* into, Size count) {
    const auto begin = static_cast<std::streamoff>(take(count).position());
    if (stream_.tellg() != begin) stream_.seekg(begin);
    stream_.read(static_cast<char*>(into), static_cast<std::streamsize>(count));
    require(stream_.good(), "reading the file failed, or it shrank meanwhile");
  }

  template <class T>
  T read() {
    T value{};
    read(&value, sizeof value);
    return value;
  }

  template <class Part>
  Part read_with_signature() {
    const Part part = read<Part>();
    require_intact(part.signature == Part{}.signature, "a header is not where it should be");
    return part;
  }

  std::string read_text(std::uint16_t length) {
    std::string text(length, '\0');
    read(text.data(), length);
    return text;
  }

 private:
  std::istream& stream_;
  Size at_;
  Size end_;
};

struct Entry {
  std::string name;
  CommonFields common;
  Size size;
  Size stored_size;
  Size offset;
};

// Reads the name and the extra fields that follow a header.
Entry read_entry(Stretch& rest, CommonFields common, std::uint32_t offset) {
  Entry entry{rest.read_text(common.name_length), common, common.size, common.stored_size, offset};
  for (Stretch extras = rest.take(common.extra_length); extras.left() > 0;) {
    const auto header = extras.read<ExtraHeader>();
    Stretch fields = extras.take(header.length);
    if (header.id != zip64_extra_id) continue;
    for (Size* value : {&entry.size, &entry.stored_size, &entry.offset}) {
      if (*value == zip64_marker) *value = fields.read<Size>();
    }
  }
  return entry;
}

void check_start(Stretch file) {
  require(file.left() > 0, "the file is empty");
  const std::string start =
      file.read_text(static_cast<std::uint16_t>(std::min<Size>(file.left(), 4)));
  require(start[0] != '\x80', "the file is not a dmx model, and looks like a pickle, which only ",
          "pickle or joblib opens");
  require(std::string_view("PK\3\4").starts_with(start), "the file is not a dmx model");
}

template <class Part>
Part read_before(std::istream& stream, Size end) {
  return end < sizeof(Part) ? Part{.signature = 0}
                            : Stretch(stream, end - sizeof(Part), end).read<Part>();
}

// Returns the entries, and cuts `size` to what comes before them.
std::vector<Entry> read_directory(std::istream& stream, Size& size, const Job& job) {
  const auto end = read_before<End>(stream, size);
  require(end.signature == End{}.signature, "the file is cut short, or has bytes after its end");
  size -= sizeof end;
  Zip64End place{.entries = end.entries,
                 .directory_size = end.directory_size,
                 .directory_offset = end.directory_offset};
  if (read_before<Zip64EndLocator>(stream, size).signature == Zip64EndLocator{}.signature) {
    size -= sizeof(Zip64EndLocator);
    place = read_before<Zip64End>(stream, size);
    require_intact(place.signature == Zip64End{}.signature, "its end is not where it should be");
    size -= sizeof place;
  }
  Stretch directory(stream, 0, size);
  size = directory.take(place.directory_offset).left();
  require_intact(directory.left() == place.directory_size, "its directory has the wrong size");
  std::vector<Entry> entries;
  while (directory.left() > 0) {
    job.checkpoint();
    const auto header = directory.read_with_signature<DirectoryEntry>();
    entries.push_back(read_entry(directory, header.common, header.offset));
    directory.take(header.comment_length);
  }
  require_intact(entries.size() == place.entries, "its directory has the wrong length");
  return entries;
}

Member read_member(Stretch& body, const Entry& entry, Stage& stage, const Job& job) {
  constexpr unsigned harmless_flags = 1U << 11U;  // The name is in UTF-8.
  require(
      entry.common.compression == 0 && (entry.common.flags & ~harmless_flags) == 0,
      "the file is compressed, encrypted or damaged: a model file holds its arrays as they are");
  require_intact(entry.offset == body.position(), "its arrays do not follow one another");
  const Entry own = read_entry(body, body.read_with_signature<LocalHeader>().common, 0);
  require_intact(own.name == entry.name && own.size == entry.size &&
                     entry.stored_size == entry.size &&
                     own.common.checksum == entry.common.checksum,
                 "its directory and its headers disagree");
  Stretch content = body.take(entry.size);
  const std::shared_ptr<void> block(detail::allocate(entry.size), detail::Release{});
  auto* const first = static_cast<std::byte*>(block.get());
  std::uint32_t checksum = 0;
  for (std::byte* next = first; content.left() > 0;) {
    const Size count = std::min(content.left(), chunk_bytes);
    job.checkpoint();
    content.read(next, count);
    checksum = crc32({next, count}, checksum);
    next += count;
    stage.reach(static_cast<double>(content.position()));
  }
  require_intact(checksum == entry.common.checksum, "an array does not match its checksum");
  return {.name = entry.name, .bytes = {first, entry.size}, .owner = block};
}

}  // namespace

std::vector<Member> read_zip(std::istream& stream, std::string_view mark, const Job& job) {
  const std::streamoff length = stream.seekg(0, std::ios::end).tellg();
  require(length >= 0, "the stream has failed, or cannot seek");
  auto size = static_cast<Size>(length);
  check_start({stream, 0, size});
  const std::vector<Entry> entries = read_directory(stream, size, job);
  require(std::ranges::find(entries, mark, &Entry::name) != entries.end(),
          "the file is an archive, but not a dmx model: it has no ", mark);
  job.require_memory(static_cast<double>(size), "the model in this file", "load it elsewhere");
  Stage stage(job, "loading", static_cast<double>(size));
  Stretch body(stream, 0, size);
  std::vector<Member> members;
  members.reserve(entries.size());
  for (const Entry& entry : entries) members.push_back(read_member(body, entry, stage, job));
  require_intact(body.left() == 0, "it holds more than its directory lists");
  return members;
}

}  // namespace dmx::io
