// The choice of problem generator.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Requires the Fluid.
void register_setup(Reader& reader, Registry& registry);

}  // namespace tumult
