// Runs every case, or those whose names contain the first argument.
#include <iostream>
#include <map>

#include "harness.hpp"

namespace {

auto& cases() {
  static std::multimap<std::string_view, void (*)()> all;
  return all;
}

}  // namespace

bool dmx::test::add_case(std::string_view name, void (*body)()) noexcept {
  cases().emplace(name, body);
  return true;
}

int main(int argc, char** argv) {
  int passed = 0;
  int failed = 0;
  for (const auto& [name, body] : cases()) {
    if (argc > 1 && name.find(argv[1]) == std::string_view::npos) continue;
    try {
      body();
      ++passed;
    } catch (const std::exception& error) {
      std::cout << "FAILED " << name << ": " << error.what() << '\n';
      ++failed;
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed == 0 && passed > 0 ? 0 : 1;
}
