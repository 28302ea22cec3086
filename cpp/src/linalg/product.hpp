// Matrix products, and distances by the same loops: packed panels and a register-blocked
// microkernel, after Goto and van de Geijn (2008).
#pragma once

#include <cstdint>

#include "base/parallel.hpp"
#include "dmx/types.hpp"
#include "linalg/pairing.hpp"
#include "simd/simd.hpp"

namespace dmx {

/// How a result enters its destination.
enum class Update : std::uint8_t { assign, add, subtract };

/// The right factor B, laid out in panels of a few columns as the inner loop reads it. Packing is
/// a copy, so pack once and multiply many times.
template <class T>
class Packed {
 public:
  /// With six rows, the sums of a panel fill three quarters of the registers.
  static constexpr int panel_vectors = simd::registers / 8;
  static constexpr Index panel_width = panel_vectors * simd::lanes<T>;

  /// Some of the panels.
  struct View {
    const T* data;
    Index depth;
    Index cols;

    /// `first` must be a multiple of `panel_width`.
    View middle_cols(Index first, Index count) const {
      return {data + first * depth, depth, count};
    }
  };

  Packed() = default;
  explicit Packed(ConstView<T> b) { assign(b); }

  void assign(ConstView<T> b) {
    resize(b.rows, b.cols);
    fill(0, b);
  }

  /// Makes room, which `fill` or `column` must then write.
  void resize(Index depth, Index cols);
  /// Writes `b` from column `first` on, a multiple of `panel_width`.
  void fill(Index first, ConstView<T> b);
  MatrixView<T> column(Index j) {
    return {panels_.data() + j / panel_width * panel_width * depth_ + j % panel_width, depth_, 1,
            panel_width};
  }

  View view() const { return {panels_.data(), depth_, cols_}; }

 private:
  Matrix<T> panels_;
  Index depth_ = 0;
  Index cols_ = 0;
};

/// A multiple of every `panel_width`, and as many columns as stay in the second-level cache.
constexpr Index block_cols = 192;

/// C = A B, or another pairing of them, on the calling thread. C's rows must be contiguous.
template <class T>
void multiply(ConstView<T> a, typename Packed<T>::View b, MatrixView<T> c,
              Update update = Update::assign, Pairing pairing = Pairing::product);

/// C = A B on the calling thread.
template <class T>
void multiply(ConstView<T> a, ConstView<T> b, MatrixView<T> c, Update update = Update::assign);

/// C = A B on the job's threads.
template <class T>
void multiply(ConstView<T> a, ConstView<T> b, MatrixView<T> c, Update update, const Job& job);

inline Matrix<double> product(ConstView<double> a, ConstView<double> b, const Job& job) {
  Matrix<double> c(a.rows, b.cols);
  multiply<double>(a, b, c, Update::assign, job);
  return c;
}

}  // namespace dmx
