// The materials of a deck: their conserved and derived fields, totals, and votes on refinement.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Provides the Fluid.
void register_materials(Reader& reader, Registry& registry);

}  // namespace tumult
