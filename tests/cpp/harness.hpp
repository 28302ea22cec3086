// TEST defines a case, and the CHECK macros fail it with the file and line.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "base/checks.hpp"

namespace dmx::test {

bool add_case(std::string_view name, void (*body)()) noexcept;

template <class... Parts>
void check(bool holds, const char* file, int line, const Parts&... parts) {
  if (!holds) throw std::runtime_error(message(file, ":", line, ": ", parts...));
}

/// The message of the `Error` that `action` throws.
template <class Error, class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace dmx::test

#define TEST(name)                                                    \
  void name();                                                        \
  const bool name##_is_added = ::dmx::test::add_case(#name, &(name)); \
  void name()

#define CHECK(...) \
  ::dmx::test::check(static_cast<bool>(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

#define CHECK_BELOW(value, bound) \
  ::dmx::test::check((value) < (bound), __FILE__, __LINE__, #value " is ", (value))

#define CHECK_THROWS(Error, text, ...)                                                  \
  do {                                                                                  \
    const std::string what = ::dmx::test::error_of<Error>([&] { __VA_ARGS__; });        \
    ::dmx::test::check(what.find(text) != std::string::npos, __FILE__, __LINE__, what); \
  } while (false)
