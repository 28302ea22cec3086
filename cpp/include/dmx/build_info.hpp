// Facts about this build of the library.
#pragma once

#include <string>

namespace dmx {

struct BuildInfo {
  std::string version;
  std::string isa;  ///< "x86-64-v2", "x86-64-v3", "x86-64-v4" or "arm64".
  std::string compiler;
  std::string eigen;
};

BuildInfo build_info();

}  // namespace dmx
