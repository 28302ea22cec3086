// The CRC is the remainder of the message by a polynomial that divides x^300 + x^155 + x^117 + x^89
// + 1, and so divides its 64th power, which has the same five terms in x^64. A long message is
// first reduced by that, with four exclusive-ors a word and no table (Russell, "Chorba", 2024).
// A load needs it: 100 MB take 55 ms, but 305 ms by one table and 107 ms by eight (slicing-by-8).
#include "io/crc32.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace dmx::io {
namespace {

using Word = std::uint64_t;
constexpr std::size_t reach = 300;
constexpr std::size_t round_words = 2048;

constexpr std::array<std::uint32_t, 256> table = [] {
  std::array<std::uint32_t, 256> remainders{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t value = byte;
    for (int bit = 0; bit < 8; ++bit) value = (value >> 1U) ^ (value & 1U) * 0xEDB88320U;
    remainders[byte] = value;
  }
  return remainders;
}();

std::uint32_t by_table(Bytes bytes, std::uint32_t state) {
  for (const std::byte byte : bytes) {
    state = (state >> 8U) ^ table[(state ^ std::to_integer<std::uint32_t>(byte)) & 0xFFU];
  }
  return state;
}

// Word i of the message, with what the words of the quotient before it have added.
Word folded(const std::byte* message, const Word* quotient, std::size_t i) {
  Word word = 0;
  std::memcpy(&word, message + i * sizeof word, sizeof word);
  return word ^ quotient[i] ^ quotient[i + 89] ^ quotient[i + 117] ^ quotient[i + 155];
}

std::uint32_t by_folding(const std::byte* message, std::size_t words, std::uint32_t state) {
  // The first `reach` words are the latest of the rounds before. The very first meets only the
  // message's first word, which is where the state belongs.
  std::array<Word, reach + round_words> quotient{state};
  for (std::size_t left = words - reach; left > 0;) {
    const std::size_t count = std::min(left, round_words);
    for (std::size_t i = 0; i < count; ++i) {
      quotient[reach + i] = folded(message, quotient.data(), i);
    }
    std::copy_n(quotient.begin() + count, reach, quotient.begin());
    message += count * sizeof(Word);
    left -= count;
  }
  std::fill_n(quotient.begin() + reach, reach, 0);
  std::array<Word, reach> remainder{};
  for (std::size_t i = 0; i < reach; ++i) remainder[i] = folded(message, quotient.data(), i);
  return by_table(std::as_bytes(std::span(remainder)), 0);
}

}  // namespace

std::uint32_t crc32(Bytes bytes, std::uint32_t before) {
  const std::size_t words = bytes.size() / sizeof(Word);
  if (words < 2 * reach) return ~by_table(bytes, ~before);
  return ~by_table(bytes.subspan(words * sizeof(Word)), by_folding(bytes.data(), words, ~before));
}

}  // namespace dmx::io
