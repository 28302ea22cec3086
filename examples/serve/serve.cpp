// Serves the classifier that whole_process.py saved, with no Python. With dmx installed:
//
//   cmake -S examples/serve -B build-serve && cmake --build build-serve
//   build-serve/serve FOLDER/tumours.npz < FOLDER/held_out.csv
#include <dmx/dmx.hpp>
#include <exception>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

std::vector<std::string> cells_of(const std::string& line) {
  std::istringstream text(line);
  std::vector<std::string> cells;
  for (std::string cell; std::getline(text, cell, ',');) cells.push_back(cell);
  return cells;
}

void serve(const char* path) {
  const auto model = dmx::load<dmx::KernelClassifier>(path);
  const std::vector<std::string> classes = dmx::class_names(model.record());

  // Columns go by position, so the header must be the one that the model was fitted on.
  std::string line;
  std::getline(std::cin, line);
  if (cells_of(line) != dmx::feature_names(model.record())) {
    throw std::invalid_argument("the header does not name the model's columns, in their order");
  }
  while (std::getline(std::cin, line)) {
    const std::vector<std::string> cells = cells_of(line);
    dmx::Matrix<double> row(1, std::ssize(cells));
    for (dmx::Index j = 0; j < row.cols(); ++j) row(0, j) = std::stod(cells[j]);
    std::cout << classes.at(model.predict(row)[0]) << '\n';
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
