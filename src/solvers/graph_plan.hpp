// The levels of multigrid below the smallest blocks. Each is a graph, of which every rank has a
// copy. The first has the cells of the smallest blocks; each next one merges the smallest nodes of
// the one before, until one is left.
#pragma once

#include "mesh/exchange/links.hpp"

namespace tumult {

// An edge of the level before, whose conductance counts towards one of this level.
struct EdgePart {
  int edge;
  int inside;  // for a wall whose node has doubled in depth, the edge opposite it; else -1
  double factor;
};

// Lists are stored end to end, with the start of each and the end of the last.
struct GraphPlan {
  std::vector<int> edge_starts{0}, targets;  // by node; a wall's target is -1
  std::vector<int> part_starts{0};
  std::vector<EdgePart> parts;  // by edge; on the first level, `edge` is 6 * node + side
  std::vector<int> child_starts{0}, children;  // by node, in the level before
  std::vector<int> parents;                    // by node of the level before

  int nodes() const { return static_cast<int>(edge_starts.size()) - 1; }
};

// The blocks have these cells, which on the root level have this width. All ranks call it.
std::vector<GraphPlan> plan_graphs(const MeshSpec& spec, const Neighbourhood& around,
                                   const Int3& cells, Position width);

// 1 for the axes to halve next: of those that `can` be, the ones whose cells are narrowest.
Int3 axes_to_halve(const Position& width, const Int3& can);

}  // namespace tumult
