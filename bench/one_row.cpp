// dmx-one-row FILE VALUE...: prints a saved model's answer for that row, and the seconds it takes.
#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>

#include "dmx/dmx.hpp"

namespace {

using Clock = std::chrono::steady_clock;

template <class Model>
void time_if_of_kind(const dmx::Record& record, const dmx::Table& row) {
  if (record.kind != Model::kind) return;
  const Model model(record);
  double answer = 0;
  std::array<double, 7> seconds{};
  for (double& each : seconds) {
    const Clock::time_point start = Clock::now();
    int calls = 0;
    for (; Clock::now() - start < std::chrono::milliseconds(50); calls += 20) {
      for (int call = 0; call < 20; ++call) answer = *model.predict(row).data();
    }
    each = std::chrono::duration<double>(Clock::now() - start).count() / calls;
  }
  std::ranges::sort(seconds);
  std::cout.precision(17);
  std::cout << answer << ' ' << seconds[seconds.size() / 2] << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("pass a model file and the values of a row");
  const dmx::Record record = dmx::load(argv[1]);
  dmx::Matrix<double> row(1, argc - 2);
  for (int j = 2; j < argc; ++j) row(0, j - 2) = std::stod(argv[j]);
  time_if_of_kind<dmx::KernelClassifier>(record, row);
  time_if_of_kind<dmx::LinearRegressor>(record, row);
  time_if_of_kind<dmx::LinearClassifier>(record, row);
  time_if_of_kind<dmx::Prototypes>(record, row);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
