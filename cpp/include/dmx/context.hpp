// How a call may use the machine, and how it can end early.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace dmx {

struct Progress {
  std::string_view stage;  ///< What is being done, in a few words.
  double fraction = 0;     ///< How much of that stage is done, from 0 to 1.
};

/// The last argument of every function that can take long.
struct Context {
  /// 0 is `default_threads()`. The result is the same for any count.
  int threads = 0;

  /// Bytes that a call may need beyond its input; 0 is `default_memory_limit()`. A call that needs
  /// more throws `MemoryLimitError` before it allocates.
  std::size_t memory_limit = 0;

  /// Seconds after which an iterative fit or a hyperparameter search stops with the best that it
  /// has. A direct solve has nothing to give before its end, and runs on.
  double time_limit = std::numeric_limits<double>::infinity();

  /// Called about every 50 ms, on the calling thread only. Returning false ends the call with
  /// `Cancelled`; an exception from the hook ends it too, and reaches the caller.
  std::function<bool(const Progress&)> progress = {};
};

/// Why a fit ended. Every value comes with a usable model. A fit has `stalled` when rounding keeps
/// it from its tolerance.
enum class Termination : std::uint8_t { converged, iteration_limit, time_limit, stalled };

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("the progress hook cancelled the call") {}
};

class MemoryLimitError : public std::bad_alloc {
 public:
  explicit MemoryLimitError(const std::string& message) : message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // Unlike a string, it copies without throwing.
};

/// The cores that this process may use, capped by its container and by OMP_NUM_THREADS.
int default_threads();

/// Three quarters of the memory of the machine or container, or of a cap on the address space.
std::size_t default_memory_limit();

}  // namespace dmx
