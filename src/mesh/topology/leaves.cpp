#include "mesh/topology/leaves.hpp"

#include <algorithm>

#include "mesh/topology/tree.hpp"

namespace tumult {

Box blocks_covering(const MeshSpec& spec, const StaticRegion& region) {
  // An edge that is meant to lie between two blocks may miss by rounding.
  constexpr double slack = 1e-9;
  Box blocks{{}, {1, 1, 1}};
  for (int axis = 0; axis < spec.shape.dimensions; ++axis) {
    const int across = spec.root_blocks()[axis] << region.level;
    const double scale = across / (spec.high[axis] - spec.low[axis]);
    const double low = std::floor((region.low[axis] - spec.low[axis]) * scale + slack);
    const double high = std::ceil((region.high[axis] - spec.low[axis]) * scale - slack);
    blocks.lo[axis] = std::clamp(static_cast<int>(low), 0, across - 1);
    blocks.hi[axis] = std::clamp(static_cast<int>(high), blocks.lo[axis] + 1, across);
  }
  return blocks;
}

std::vector<Location> static_leaves(const MeshSpec& spec) {
  Tree tree(spec);
  for (const StaticRegion& region : spec.static_regions)
    tree.refine_box(region.level, blocks_covering(spec, region));
  return tree.leaves();
}

void check_leaves(const MeshSpec& spec, const std::vector<Location>& leaves) {
  const Tree tree(spec, leaves);
}

}  // namespace tumult
