// Which instruction-set levels this CPU runs. Compile it for the baseline only.
#pragma once

#include <string>
#include <vector>

namespace dmx {

/// From the lowest to the highest.
inline std::vector<std::string> supported_levels() {
#ifdef __x86_64__
  std::vector<std::string> levels;
  if (!(__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"))) return levels;
  levels.emplace_back("x86-64-v2");
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))) {
    return levels;
  }
  levels.emplace_back("x86-64-v3");
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    levels.emplace_back("x86-64-v4");
  }
  return levels;
#else
  return {"arm64"};
#endif
}

}  // namespace dmx
