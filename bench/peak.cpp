// dmx-peak: prints the operations a second of two threads that do nothing but multiply and add
// doubles in registers, at the level of this build.
#include <algorithm>
#include <array>
#include <chrono>
#include <future>
#include <iostream>

#include "simd/simd.hpp"

namespace {

namespace simd = dmx::simd;
using Clock = std::chrono::steady_clock;

constexpr int chains = 12;
constexpr int steps = 20'000'000;

double spin(double factor) {
  std::array<simd::Vector<double>, chains> sums;
  for (int c = 0; c < chains; ++c) sums[c] = simd::broadcast<double>(c);
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = sum * factor + factor;
  }
  double total = 0;
  for (const auto& sum : sums) total += simd::sum(sum);
  return total;
}

}  // namespace

int main() try {
  const volatile double factor = 0.5;
  double best = 0;
  for (int run = 0; run < 15; ++run) {
    const Clock::time_point start = Clock::now();
    auto other = std::async(std::launch::async, spin, double{factor});
    const double own = spin(factor);
    if (own != other.get()) return 1;
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    best = std::max(best, 4.0 * chains * simd::lanes<double> * steps / seconds);
  }
  std::cout << best << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
