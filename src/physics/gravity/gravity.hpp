// A uniform acceleration along one axis.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Follows hydrodynamics, to whose stage it adds.
void register_gravity(Reader& reader, Registry& registry);

}  // namespace tumult
