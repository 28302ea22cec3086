// A multiset that finds the value of any rank: a B+ tree whose branches count what they hold.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "dmx/types.hpp"

namespace dmx::novelty {

/// Each operation takes time in the logarithm of the size, on average. No value may be NaN.
class SortedValues {
 public:
  Index size() const { return size_; }
  void insert(double value);
  /// The value must be there.
  void erase(double value);
  double operator[](Index rank) const;

 private:
  static constexpr int leaf_room = 64;
  static constexpr int branch_room = 32;

  struct Leaf {
    std::array<double, leaf_room> values;
    int size = 0;
  };
  struct Branch {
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
  // Both give the new right sibling, or -1.
  Index insert_below(Index node, int height, double value);
  Index split_if_full(Index node, int height);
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
