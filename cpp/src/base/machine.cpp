// The share of the machine that this process may use.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "dmx/context.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace dmx {
namespace {

int usable_cores() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) {
    cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
  }
#endif
  return std::max(cores, 1);
}

}  // namespace

int default_threads() {
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long cap = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
  const int cores = usable_cores();
  return cap > 0 && cap < cores ? static_cast<int>(cap) : cores;
}

std::size_t default_memory_limit() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    std::size_t limit = 0;
    if (std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes / 4 * 3;
}

}  // namespace dmx
