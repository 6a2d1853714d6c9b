// Two rings that merge and keep their angular momentum spin faster, at the cost of their heat.
// Cold, fast swirl beside the axis cannot pay for that.
#pragma once

#include "mesh/mesh.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

// Takes from the swirl of each marked cell the most that merging could have added to it.
void slow_swirl(const Mesh& mesh, const Fluid& fluid, Field marks);

}  // namespace tumult
