// Multi-material hydrodynamics, with a fallback to first order around invalid cells.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Requires the Fluid.
void register_hydro(Reader& reader, Registry& registry);

}  // namespace tumult
