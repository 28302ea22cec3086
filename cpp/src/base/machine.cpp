// The share of the machine that this process may use.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "dmx/context.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif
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

std::size_t usable_memory() {
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
#else
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (rlimit cap{}; getrlimit(RLIMIT_AS, &cap) == 0) {
    bytes = std::min<std::size_t>(bytes, cap.rlim_cur);
  }
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    std::size_t limit = 0;
    if (std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
#endif
}

}  // namespace

int default_threads() {
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long cap = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
  const int cores = usable_cores();
  return cap > 0 && cap < cores ? static_cast<int>(cap) : cores;
}

std::size_t default_memory_limit() {
  return usable_memory() / 4 * 3;
}

}  // namespace dmx
