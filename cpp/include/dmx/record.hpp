// The state of a fitted model: a kind, a format version and named arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "dmx/types.hpp"

namespace dmx {

/// A constant, contiguous, row-major array of up to two dimensions. Copies share their values.
class Array {
 public:
  using Pointer = std::variant<const double*, const std::int64_t*, const std::int32_t*>;

  /// Views `data`, and keeps `owner` alive. Without an owner, the data must outlive the array.
  Array(Pointer data, int dimensions, Index rows, Index cols,
        std::shared_ptr<const void> owner = nullptr)
      : data_(data), dimensions_(dimensions), rows_(rows), cols_(cols), owner_(std::move(owner)) {}

  template <class T>
  static Array of(Matrix<T> values) {
    const auto owner = std::make_shared<const Matrix<T>>(std::move(values));
    return {owner->data(), 2, owner->rows(), owner->cols(), owner};
  }
  template <class T>
  static Array of(std::vector<T> values) {
    const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
    return {owner->data(), 1, std::ssize(*owner), 1, owner};
  }
  /// Texts are held as their bytes of UTF-8, with -1 after each.
  static Array of_texts(std::span<const std::string> texts) {
    std::vector<std::int32_t> bytes;
    for (const std::string& text : texts) {
      for (const char byte : text) bytes.push_back(static_cast<unsigned char>(byte));
      bytes.push_back(-1);
    }
    return of(std::move(bytes));
  }
  template <class T>
  static Array scalar(T value) {
    const auto owner = std::make_shared<const T>(value);
    return {owner.get(), 0, 1, 1, owner};
  }

  const Pointer& data() const { return data_; }
  int dimensions() const { return dimensions_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }

 private:
  Pointer data_;
  int dimensions_;
  Index rows_;
  Index cols_;
  std::shared_ptr<const void> owner_;
};

/// A constant, row-major array of any plain type and any number of dimensions.
struct RawArray {
  std::string type;  ///< As NumPy writes it: "<f4", "|b1", "<U12".
  std::vector<Index> shape = {};
  std::span<const std::byte> bytes = {};
  /// Without an owner, the bytes must outlive the array.
  std::shared_ptr<const void> owner = nullptr;
};

/// Reading an array that is missing or of another type throws `std::invalid_argument`.
struct Record {
  std::string kind;
  int version = 1;
  std::map<std::string, Array, std::less<>> arrays = {};
  /// What no model reads but a model file keeps, such as the names of columns and classes.
  std::map<std::string, RawArray, std::less<>> extras = {};

  bool has(std::string_view name) const { return arrays.contains(name); }
  void set(const std::string& name, Array array) {
    arrays.insert_or_assign(name, std::move(array));
  }

  template <class T>
  ConstView<T> matrix(std::string_view name) const {
    const auto found = arrays.find(name);
    if (found == arrays.end()) reject(name, "is missing");
    const Array& array = found->second;
    if (!std::holds_alternative<const T*>(array.data())) reject(name, "has the wrong type");
    return {std::get<const T*>(array.data()), array.rows(), array.cols()};
  }
  template <class T>
  std::span<const T> vector(std::string_view name) const {
    const ConstView<T> values = matrix<T>(name);
    return {values.data, static_cast<std::size_t>(values.rows * values.cols)};
  }
  template <class T>
  T scalar(std::string_view name) const {
    const std::span<const T> values = vector<T>(name);
    if (values.size() != 1) reject(name, "must hold one value");
    return values[0];
  }

  /// Reads what `Array::of_texts` made.
  std::vector<std::string> texts(std::string_view name) const {
    std::vector<std::string> all(1);
    for (const std::int32_t byte : vector<std::int32_t>(name)) {
      if (byte < -1 || byte > 255) reject(name, "does not hold text");
      if (byte < 0) {
        all.emplace_back();
      } else {
        all.back().push_back(static_cast<char>(byte));
      }
    }
    if (!all.back().empty()) reject(name, "does not hold text");
    all.pop_back();
    return all;
  }

  /// A vector counts as one column.
  template <class T>
  void require_shape(std::string_view name, Index rows, Index cols) const {
    const ConstView<T> values = matrix<T>(name);
    if (values.rows != rows || values.cols != cols) reject(name, "has the wrong shape");
  }

  [[noreturn]] void reject(std::string_view name, std::string_view problem) const {
    throw std::invalid_argument("array '" + std::string(name) + "' of this " + kind + " record " +
                                std::string(problem));
  }
};

}  // namespace dmx
