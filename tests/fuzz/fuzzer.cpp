// libFuzzer's entry points. Its own changes would all stop at a checksum.
#include <cstdint>
#include <cstring>

#include "trials.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t capacity);

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  dmx::test::is_usable({data, size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  static const std::vector<dmx::Record> samples = dmx::test::sample_records(24, 3);
  dmx::Random random(seed);
  const dmx::Index choice = random.below(16);
  const std::string file =
      dmx::test::damaged(choice < 3 ? dmx::test::file_of(samples[random.below(std::ssize(samples))])
                                    : std::string(data, size),
                         random);
  if (choice == 15 || file.size() > capacity) return LLVMFuzzerMutate(data, size, capacity);
  return file.copy(data, capacity);
}
// NOLINTEND(readability-identifier-naming)
