// Refines the mesh where materials ask for it.
#pragma once

#include "package/registry.hpp"
#include "physics/materials/params.hpp"

namespace tumult {

void add_material_refinement(Registry& registry, const std::vector<WantedLevels>& levels);

}  // namespace tumult
