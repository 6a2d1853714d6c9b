// What a remeshing did to this rank's blocks.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace tumult {

// A block keeps its number, unless that is needed to close a gap.
struct MeshChange {
  int blocks = 0;                               // that the rank has now
  std::vector<int> removed;                     // split, merged or sent away; by their old numbers
  std::vector<std::pair<int, int>> renumbered;  // old and new
  std::vector<int> added;                       // along the curve
  std::vector<int> touched;  // added, renumbered, or beside a block that changed; along the curve
  std::vector<int> given_to, taken_from;  // the other ranks to and from which space has passed

  // Brings up to date a list with so many values for each block. Added blocks get `fresh`.
  template <class T>
  void carry(std::vector<T>& values, const T& fresh = {}, std::size_t each = 1) const {
    for (const auto& [from, to] : renumbered)
      std::move(values.data() + from * each, values.data() + (from + 1) * each,
                values.data() + to * each);
    values.resize(blocks * each);
    for (const int b : added) std::fill_n(values.data() + b * each, each, fresh);
  }
};

}  // namespace tumult
