// Serves a saved model on the raw rows of a CSV file, with no Python. With dmx installed:
//
//   cmake -S examples/serve -B build-serve && cmake --build build-serve
//   build-serve/serve FOLDER/model.npz < FOLDER/held_out.csv
#include <dmx/dmx.hpp>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

// A cell may be in quotes, within which two quotes stand for one.
std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') {
      quoted = !quoted;
      if (quoted && i > 0 && line[i - 1] == '"') cells.back() += '"';
    } else if (line[i] == ',' && !quoted) {
      cells.emplace_back();
    } else if (line[i] != '\r') {
      cells.back() += line[i];
    }
  }
  return cells;
}

void serve(const char* path) {
  const auto model = dmx::load<dmx::Pipeline>(path);
  std::string line;
  std::getline(std::cin, line);
  const std::vector<std::string> names = cells_of(line);
  std::cout.precision(17);
  while (std::getline(std::cin, line)) {
    const std::vector<std::string> cells = cells_of(line);
    if (cells.size() != names.size()) throw std::invalid_argument("not a whole row: " + line);

    // Columns go by name. The model knows which hold numbers, and reads those from their text.
    dmx::RawRow row;
    for (std::size_t j = 0; j < names.size(); ++j) {
      row[names[j]] = cells[j].empty() ? dmx::Value() : dmx::Value(cells[j]);
    }
    for (const dmx::Notice& notice : model.transform().notices(row)) {
      std::cerr << notice.message << '\n';
    }
    if (model.is_regressor()) {
      std::cout << model.predict_values(row)(0, 0) << '\n';
    } else {
      std::cout << model.predict_labels(row)[0] << '\n';
    }
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::invalid_argument("usage: serve MODEL.npz < ROWS.csv");
  serve(arguments[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
