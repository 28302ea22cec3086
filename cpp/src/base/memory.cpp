#include <cstdint>
#include <new>

#include "dmx/types.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace dmx::detail {
namespace {

constexpr std::size_t cache_line = 64;

// Touching a fresh n x n matrix in 4 KiB pages costs more than computing it.
void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (bytes < 2 * huge_page) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % huge_page;
  const std::size_t length = (bytes - skipped) / huge_page * huge_page;
  madvise(static_cast<char*>(memory) + skipped, length, MADV_HUGEPAGE);
#endif
}

}  // namespace

// The aligned `new` of glibc takes many times longer than the plain one, which shows in small
// calls. The byte before the memory says how far it was moved.
void* allocate(std::size_t bytes) {
  if (bytes + cache_line < bytes) throw std::bad_alloc();
  auto* const block = static_cast<unsigned char*>(::operator new(bytes + cache_line));
  const std::size_t shift = cache_line - reinterpret_cast<std::uintptr_t>(block) % cache_line;
  unsigned char* const memory = block + shift;
  memory[-1] = static_cast<unsigned char>(shift);
  prefer_huge_pages(memory, bytes);
  return memory;
}

void Release::operator()(void* memory) const noexcept {
  auto* const bytes = static_cast<unsigned char*>(memory);
  if (bytes != nullptr) ::operator delete(bytes - bytes[-1]);
}

}  // namespace dmx::detail
