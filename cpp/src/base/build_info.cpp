#include "dmx/build_info.hpp"

#include <Eigen/Version>

#include "base/checks.hpp"

namespace dmx {

BuildInfo build_info() {
  return {
      .version = DMX_VERSION,
      .isa = DMX_ISA,
      .compiler = DMX_COMPILER,
      .eigen = message(EIGEN_MAJOR_VERSION, ".", EIGEN_MINOR_VERSION, ".", EIGEN_PATCH_VERSION)};
}

}  // namespace dmx
