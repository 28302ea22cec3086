#include "novelty/sorted_values.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "exact/double_double.hpp"
#include "simd/moves.hpp"

namespace dmx::novelty {
namespace {

// How many of the first `size` keys, which rise, are under `bound`. No branch rests on the keys.
template <std::size_t Room>
int count_under(const std::array<double, Room>& keys, int size, double bound) {
  std::uint64_t under = 0;
  for (std::size_t i = 0; i < Room; i += simd::lanes<double>) {
    under |= std::uint64_t{simd::bits(simd::load(&keys[i]) < bound)} << i;
  }
  return std::min(std::countr_one(under), size);
}

// These two move whole vectors, and so need neither a search nor a branch.
template <std::size_t Room>
void sort_in(std::array<double, Room>& values, double value) {
  simd::Doubles before = simd::broadcast(-infinity);
  for (std::size_t i = 0; i < Room; i += simd::lanes<double>) {
    const simd::Doubles some = simd::load(&values[i]);
    simd::store<double>(&values[i], simd::max(simd::min(some, simd::broadcast(value)),
                                              simd::slide<simd::lanes<double> - 1>(before, some)));
    before = some;
  }
}

template <std::size_t Room>
void sort_out(std::array<double, Room>& values, double value) {
  simd::Doubles after = simd::broadcast(infinity);
  for (Index i = Room - simd::lanes<double>; i >= 0; i -= simd::lanes<double>) {
    const simd::Doubles some = simd::load(&values[i]);
    simd::store<double>(&values[i], some < value ? some : simd::slide<1>(some, after));
    after = some;
  }
}

template <class Values, class T>
void insert_at(Values& values, int size, int at, T value) {
  std::copy_backward(values.begin() + at, values.begin() + size, values.begin() + size + 1);
  values[at] = value;
}

template <class Values>
void erase_at(Values& values, int size, int at) {
  std::copy(values.begin() + at + 1, values.begin() + size, values.begin() + at);
}

template <std::size_t Room>
void add_from(std::array<double, Room>& ends, int first, double change) {
  for (Index i = 0; i < Index{Room}; i += simd::lanes<double>) {
    const auto some = simd::load(&ends[i]);
    simd::store<double>(&ends[i], simd::positions<double>() + i >= first ? some + change : some);
  }
}

}  // namespace

void SortedValues::Cursor::seek(Index rank) {
  Index node = set_.root_;
  auto rest = static_cast<double>(rank);
  for (int height = set_.height_; height > 0; --height) {
    const Branch& branch = set_.branches_[node];
    const int at = count_under(branch.ends, branch.size, rest + 1);
    rest -= at > 0 ? branch.ends[at - 1] : 0;
    node = branch.children[at];
  }
  leaf_ = std::span(set_.leaves_[node].values).first(set_.leaves_[node].size);
  first_ = rank - static_cast<Index>(rest);
}

SortedValues::Child SortedValues::describe(Index node, int height) const {
  if (height == 0) {
    const Leaf& leaf = leaves_[node];
    return {node, leaf.values[leaf.size - 1], static_cast<double>(leaf.size)};
  }
  const Branch& branch = branches_[node];
  return {node, branch.largest[branch.size - 1], branch.ends[branch.size - 1]};
}

Index SortedValues::split(Index node, int height) {
  if (height == 0) {
    Leaf right;
    right.size = leaves_[node].size /= 2;
    std::swap_ranges(right.values.begin(), right.values.begin() + right.size,
                     &leaves_[node].values[right.size]);
    leaves_.push_back(right);
    return std::ssize(leaves_) - 1;
  }
  Branch& left = branches_[node];

  Branch right{};
  right.size = left.size /= 2;
  for (int i = 0; i < right.size; ++i) {
    right.largest[i] = left.largest[left.size + i];
    right.ends[i] = left.ends[left.size + i] - left.ends[left.size - 1];
    right.children[i] = left.children[left.size + i];
  }
  branches_.push_back(right);
  return std::ssize(branches_) - 1;
}

Index SortedValues::insert_below(Index node, int height, double value) {
  if (height == 0) {
    Leaf& leaf = leaves_[node];
    sort_in(leaf.values, value);
    return ++leaf.size < leaf_room ? -1 : split(node, height);
  }
  const int at = count_under(branches_[node].largest, branches_[node].size - 1, value);
  const Index sibling = insert_below(branches_[node].children[at], height - 1, value);
  Branch& branch = branches_[node];
  if (sibling >= 0 || value > branch.largest[at])
    branch.largest[at] = describe(branch.children[at], height - 1).largest;
  add_from(branch.ends, at, 1);
  if (sibling < 0) return -1;
  const Child right = describe(sibling, height - 1);
  insert_at(branch.largest, branch.size, at + 1, right.largest);
  insert_at(branch.ends, branch.size, at, branch.ends[at] - right.count);
  insert_at(branch.children, branch.size, at + 1, sibling);
  return ++branch.size < branch_room ? -1 : split(node, height);
}

void SortedValues::add(double value) {
  ++size_;
  const Index sibling = insert_below(root_, height_, value);
  if (sibling < 0) return;
  const Child left = describe(root_, height_);
  const Child right = describe(sibling, height_);
  branches_.push_back(
      {{left.largest, right.largest}, {left.count, left.count + right.count}, {root_, sibling}, 2});
  root_ = std::ssize(branches_) - 1;
  ++height_;
}

void SortedValues::insert(double value) {
  // The tree is rebuilt when its leaves, emptied ones included, average fewer values than this.
  constexpr Index min_leaf_fill = 8;
  if (std::ssize(leaves_) > 8 + size_ / min_leaf_fill) rebuild();
  add(value);
}

void SortedValues::rebuild() {
  const SortedValues old = std::exchange(*this, {});
  Cursor values(old);
  for (Index rank = 0; rank < old.size(); ++rank) add(values[rank]);
}

bool SortedValues::erase_below(Index node, int height, double value) {
  if (height == 0) {
    Leaf& leaf = leaves_[node];
    sort_out(leaf.values, value);
    return --leaf.size == 0;
  }
  Branch& branch = branches_[node];
  const int at = count_under(branch.largest, branch.size, value);
  add_from(branch.ends, at, -1);
  if (!erase_below(branch.children[at], height - 1, value)) {
    if (value == branch.largest[at])
      branch.largest[at] = describe(branch.children[at], height - 1).largest;
    return false;
  }
  erase_at(branch.largest, branch.size, at);
  erase_at(branch.ends, branch.size, at);
  erase_at(branch.children, branch.size, at);
  return --branch.size == 0;
}

void SortedValues::erase(double value) {
  --size_;
  if (erase_below(root_, height_, value) && height_ > 0) *this = {};
}

}  // namespace dmx::novelty
