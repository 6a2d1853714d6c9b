// Boundaries whose ghosts all hold one state.
#pragma once

#include "physics/common/fluid.hpp"

namespace tumult {

// Sets every variable of the fluid, if the work includes the fluid.
void fill_uniform_ghosts(const BoundaryWork& work, const Fields& fields, const Fluid& fluid,
                         const PureMatter& matter);

}  // namespace tumult
