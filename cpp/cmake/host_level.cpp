// Prints the highest instruction-set level that this CPU runs.
#include <iostream>

#include "../bindings/cpu_levels.hpp"

int main() {
  const auto levels = dmx::supported_levels();
  if (levels.empty()) return 1;
  std::cout << levels.back();
}
