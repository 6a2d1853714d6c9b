// Boundaries through which a given state enters, fixed or from a table in time.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Follows hydrodynamics, whose Courant number it uses.
void register_inflow(Reader& reader, Registry& registry);

}  // namespace tumult
