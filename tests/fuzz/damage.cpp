#include <array>
#include <limits>
#include <sstream>

#include "io/zip.hpp"
#include "trials.hpp"

namespace dmx::test {
namespace {

template <class Values>
auto& any_of(Values& values, Random& random) {
  return *std::next(values.begin(), random.below(std::ssize(values)));
}

std::string damaged_bytes(std::string bytes, Index reach, Random& random) {
  static const std::array<std::string, 8> pieces{
      "9999999999", "-1", "0", ", ", "|O", "<U3", "\xFF\xFF\xFF\xFF", std::string(4, '\0')};
  if (bytes.empty()) return "PK";
  const Index at = random.below(std::min<Index>(reach, std::ssize(bytes)));
  const std::string& piece = any_of(pieces, random);
  switch (random.below(5)) {
    case 0:
      return bytes.substr(0, at);
    case 1:
      return bytes.insert(at, piece);
    case 2:
      return bytes.replace(at, piece.size(), piece);
    default:
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.below(8)));
      return bytes;
  }
}

std::string with_damaged_member(const std::string& bytes, Random& random) {
  const Context context;
  std::istringstream stream(bytes);
  std::vector<io::Member> members = io::read_zip(stream, "dmx_format.npy", Job(context));
  io::Member& member = any_of(members, random);
  const Index reach = random.below(2) == 0 ? 100 : std::ssize(bytes);
  member.prefix = damaged_bytes(std::string(io::text_of(member.bytes)), reach, random);
  member.bytes = {};
  if (random.below(8) == 0) member.name = damaged_bytes(member.name, 30, random);
  std::string result;
  io::write_zip(members, [&](io::Bytes part) { result += io::text_of(part); }, Job(context));
  return result;
}

template <class T>
T odd_value(T old, Random& random) {
  using Limits = std::numeric_limits<T>;
  if (random.below(2) == 0) return static_cast<T>(random.below(12) - 2);
  const std::array values{Limits::max(),      Limits::lowest(),    Limits::min(),
                          Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min(),
                          Limits::max() / 2,  T(1 << 30),          T(old / 2),
                          T(old / -3)};
  return any_of(values, random);
}

template <class T>
Array damaged_array(const T* old, const Array& array, Random& random) {
  const auto side = [&](Index length) {
    return random.below(6) > 0 ? length
                               : std::max<Index>(length * random.below(3) + random.below(3) - 1, 0);
  };
  const Index size = array.rows() * array.cols();
  Matrix<T> values(side(std::min<Index>(array.rows(), 200)),
                   side(std::min<Index>(array.cols(), 200)), T(1));
  for (Index i = 0; i < values.size() && size > 0; ++i) values.data()[i] = old[i % size];
  if (values.size() > 0) {
    T& value = values.data()[random.below(values.size())];
    value = odd_value(value, random);
    if (random.below(4) == 0) std::fill_n(values.data(), values.size(), T(value));
  }
  return Array::of(std::move(values));
}

Record damaged_record(Record record, Random& random) {
  static const std::vector<Record> others = sample_records(24, 3);
  const Record& other = any_of(others, random);
  const Index choice = record.arrays.empty() ? 0 : random.below(16);
  if (choice == 0) {
    const auto& [name, array] = any_of(other.arrays, random);
    record.set(name, array);
  } else if (choice == 1) {
    record.arrays.erase(std::string(any_of(record.arrays, random).first));
  } else if (choice == 2) {
    record.kind = other.kind;
  } else {
    Array& array = any_of(record.arrays, random).second;
    array = std::visit([&](const auto* old) { return damaged_array(old, array, random); },
                       array.data());
  }
  return record;
}

}  // namespace

std::string file_of(const Record& record) {
  std::ostringstream stream;
  save(record, stream);
  return stream.str();
}

Record record_in(const std::string& file) {
  std::istringstream stream(file);
  return load(stream);
}

std::string damaged(std::string file, Random& random) {
  try {
    const Index depth = random.below(8);
    if (depth == 1) return with_damaged_member(file, random);
    if (depth > 1) return file_of(damaged_record(record_in(file), random));
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch)
    // The file was too damaged already to be taken apart.
  }
  const Index size = std::ssize(file);
  return damaged_bytes(std::move(file), size, random);
}

}  // namespace dmx::test
