// Energy that is put into a material by a table in time.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Requires the Fluid.
void register_sources(Reader& reader, Registry& registry);

}  // namespace tumult
