// An order-statistic tree: a B+ tree whose branches count their values, so it finds that of any
// rank.
#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "dmx/types.hpp"

namespace dmx::novelty {

/// Each operation takes amortised logarithmic time. No value may be NaN.
class SortedValues {
 public:
  Index size() const { return size_; }
  void insert(double value);
  /// The value must be there.
  void erase(double value);
  /// Reads values by rank until the set changes. A rank near the last one needs no search.
  class Cursor {
   public:
    explicit Cursor(const SortedValues& set) : set_(set) {}

    double operator[](Index rank) {
      if (rank < first_ || rank >= first_ + std::ssize(leaf_)) seek(rank);
      return leaf_[rank - first_];
    }

   private:
    void seek(Index rank);

    const SortedValues& set_;
    std::span<const double> leaf_;
    Index first_ = 0;
  };

 private:
  static constexpr int leaf_room = 64;
  static constexpr int branch_room = 32;

  struct alignas(64) Leaf {
    std::array<double, leaf_room> values;  // Infinity fills the rest.
    int size = 0;

    Leaf() { values.fill(std::numeric_limits<double>::infinity()); }
  };
  struct alignas(64) Branch {
    std::array<double, branch_room> largest;  // Of each child.
    std::array<double, branch_room> ends;     // How many values it and those before it hold.
    std::array<Index, branch_room> children;
    int size = 0;
  };
  // What a branch must know of a child.
  struct Child {
    Index node;
    double largest;
    double count;
  };

  Child describe(Index node, int height) const;
  // Both give the new right sibling, which is -1 if the node had room.
  Index insert_below(Index node, int height, double value);
  Index split(Index node, int height);
  void add(double value);
  // Gives whether the node is now empty.
  bool erase_below(Index node, int height, double value);
  void rebuild();

  // Nodes are never joined or freed. When too many have been made, the tree is built anew.
  std::vector<Leaf> leaves_{1};
  std::vector<Branch> branches_;
  Index root_ = 0;
  int height_ = 0;
  Index size_ = 0;
};

}  // namespace dmx::novelty
