// Whole meshes as lists of blocks along the Morton curve, for set-up and files.
#pragma once

#include <vector>

#include "mesh/mesh_spec.hpp"

namespace tumult {

// The blocks of the region's level that cover it.
Box blocks_covering(const MeshSpec& spec, const StaticRegion& region);

// The root blocks and static regions.
std::vector<Location> static_leaves(const MeshSpec& spec);

// Throws an InputError unless these blocks form a mesh.
void check_leaves(const MeshSpec& spec, const std::vector<Location>& leaves);

}  // namespace tumult
