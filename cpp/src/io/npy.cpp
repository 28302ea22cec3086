#include "io/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <optional>

#include "base/checks.hpp"

namespace dmx::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "\x93NUMPY\1\0"sv;
constexpr std::string_view suffix = ".npy";
constexpr std::string_view before_type = "{'descr': '";
constexpr std::string_view before_shape = "', 'fortran_order': False, 'shape': (";
constexpr std::string_view after_shape = "), }";
constexpr std::size_t before_header = magic.size() + 2;
constexpr std::string_view word_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool skip(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::optional<Index> take_count(std::string_view& text) {
  Index count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || count < 0) return std::nullopt;
  text.remove_prefix(end - text.data());
  return count;
}

bool is_word(std::string_view text) {
  return !text.empty() && text.size() < 256 && text.find_first_not_of(word_letters) == text.npos;
}

// The bytes of one value, or 0 unless the type is a number, a flag, text, a date or a duration.
Index width_of(std::string_view type) {
  if (type.size() < 3 || "<>|"sv.find(type[0]) == type.npos) return 0;
  const char family = type[1];
  type.remove_prefix(2);
  const Index count = take_count(type).value_or(0);
  if (count >= 1 << 28) return 0;
  if ((family == 'M' || family == 'm') && skip(type, "[") && type.ends_with(']')) {
    return is_word(type.substr(0, type.size() - 1)) ? count : 0;
  }
  if (!type.empty() || "biufcSU"sv.find(family) == type.npos) return 0;
  return family == 'U' ? 4 * count : count;
}

std::u32string letters_in(Bytes bytes) {
  std::u32string letters(bytes.size() / 4, U'\0');
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(letters.data()));
  return letters;
}

void check(std::string_view name, const RawArray& array) {
  require(is_word(name), "the name of an array must be a word of ASCII letters, digits and _");
  const Index width = width_of(array.type);
  require(width > 0, "array '", name, "' holds objects or records, but only plain values are safe");
  // An array with no values has no bytes to bound its sides, and a loop over its rows must end.
  const Index longest = std::max<Index>(std::ssize(array.bytes), 1 << 20);
  const bool is_empty = std::ranges::count(array.shape, 0) > 0;
  auto size = static_cast<double>(width);
  for (const Index side : array.shape) size *= static_cast<double>(std::max<Index>(side, 1));
  require(array.shape.size() <= 8 && size < 0x1p53 &&
              std::ranges::none_of(
                  array.shape, [](Index side) { return side < 0; }) &&
              (array.shape.empty() || array.shape[0] <= longest) &&
              (is_empty ? 0 : size) == static_cast<double>(array.bytes.size()),
          "array '", name, "' declares a shape that does not fit its size");
  if (array.type[1] != 'U') return;
  const auto is_letter = [](char32_t letter) { return letter <= 0x10FFFF; };
  require(array.type[0] == '<' && std::ranges::all_of(letters_in(array.bytes), is_letter),
          "array '", name, "' is not little-endian Unicode");
}

std::optional<RawArray> parsed(std::string_view header) {
  if (!skip(header, before_type)) return std::nullopt;
  RawArray array{.type = std::string(header.substr(0, header.find('\'')))};
  header.remove_prefix(array.type.size());
  if (!skip(header, before_shape)) return std::nullopt;
  while (!skip(header, after_shape)) {
    const std::optional<Index> side = take_count(header);
    if (!side) return std::nullopt;
    array.shape.push_back(*side);
    if (skip(header, ",")) skip(header, " ");
  }
  return header.find_first_not_of(" \n") == header.npos ? std::optional(array) : std::nullopt;
}

}  // namespace

Member to_npy(const std::string& name, const RawArray& array) {
  check(name, array);
  std::string header = message(before_type, array.type, before_shape);
  for (const Index side : array.shape) header += std::to_string(side) + ", ";
  header += after_shape;
  header.append(63 - (before_header + header.size()) % 64, ' ') += '\n';
  const std::string length{static_cast<char>(header.size()),
                           static_cast<char>(header.size() >> 8U)};
  return {message(name, suffix), message(magic, length, header), array.bytes, array.owner};
}

std::pair<std::string, RawArray> from_npy(const Member& member) {
  const std::string name = member.name.substr(0, member.name.size() - suffix.size());
  require(member.name == message(name, suffix) && is_word(name),
          "the file has a member that is not an array");
  const std::string_view text = text_of(member.bytes);
  require(text.size() >= before_header && text.starts_with(magic), "array '", name,
          "' is not in version 1 of NumPy's format");
  std::uint16_t length = 0;
  std::memcpy(&length, &text[magic.size()], sizeof length);
  const std::size_t start = before_header + length;
  std::optional<RawArray> array = parsed(text.substr(before_header, length));
  require(array && start <= text.size() && start % 16 == 0, "array '", name,
          "' lacks the header of a plain array in row-major order");
  array->bytes = member.bytes.subspan(start);
  array->owner = member.owner;
  check(name, *array);
  return {name, *std::move(array)};
}

RawArray text_array(const std::vector<std::string>& texts, std::vector<Index> shape) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  const auto letters = std::make_shared<std::u32string>(texts.size() * width, U'\0');
  for (std::size_t i = 0; i < texts.size(); ++i) {
    require(is_word(texts[i]), "a kind or a name must be a word of ASCII letters, digits and _");
    std::ranges::copy(texts[i], letters->data() + i * width);
  }
  return {"<U" + std::to_string(width), std::move(shape), std::as_bytes(std::span(*letters)),
          letters};
}

std::vector<std::string> texts_in(std::string_view name, const RawArray& array) {
  check(name, array);
  require(array.type[1] == 'U', "array '", name, "' does not hold text");
  const auto width = static_cast<std::size_t>(width_of(array.type));
  std::vector<std::string> texts;
  for (std::size_t first = 0; first < array.bytes.size(); first += width) {
    std::u32string letters = letters_in(array.bytes.subspan(first, width));
    letters.resize(letters.find_last_not_of(U'\0') + 1);
    // Python's text may hold half of a surrogate pair, which UTF-8 cannot.
    std::ranges::replace_if(
        letters, [](char32_t letter) { return letter >> 11U == 0x1B; }, U'\uFFFD');
    const std::u8string text = std::filesystem::path(letters).u8string();
    texts.emplace_back(text.begin(), text.end());
  }
  return texts;
}

}  // namespace dmx::io
