// The magnetic field: its keys, boundaries, refinement and outputs, and what ideal MHD leaves out.
// Hydrodynamics advances it in its own stage.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Before hydrodynamics. It provides a Magnetic even if there is no field.
void register_mhd(Reader& reader, Registry& registry);

}  // namespace tumult
