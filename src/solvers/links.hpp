// What lies beyond each side of a block. Every level of multigrid has the mesh's own blocks, only
// with fewer cells, so all share these links.
#pragma once

#include <vector>

#include "mesh/distribution.hpp"
#include "mesh/tree.hpp"
#include "mesh/views.hpp"

namespace tumult {

// The two axes along a side.
TUMULT_INLINE int first_tangent(int axis) { return axis == 0 ? 1 : 0; }
TUMULT_INLINE int second_tangent(int axis) { return axis == 2 ? 1 : 2; }

// The quarters of a side are numbered by their half along the first tangent, plus twice that along
// the second.
struct Link {
  enum Kind : int { wall, same, coarser, finer } kind = wall;
  int quarter = 0;     // that this block covers of a coarser one's side
  int others[4] = {};  // the neighbour, or the finer one in each quarter
};

// Six for each leaf, with the neighbours' ids.
std::vector<Link> link_leaves(const MeshSpec& spec, const Tree& tree);

// Those of this rank. A neighbour is a block's number here, or ~n for the n-th side that arrives.
struct RankLinks {
  struct Stretch {
    int rank, first, count;
  };

  SharedList<Link> links;
  SharedList<int> sent;  // each as 6 * block + side
  std::vector<Stretch> sends, receives;
  int received = 0;

  void assign(const std::vector<Link>& all, const Distribution& distribution, int dimensions);
};

}  // namespace tumult
