// The fluid's own gravity, and that of a fixed point mass.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

void register_self_gravity(Reader& reader, Registry& registry);

}  // namespace tumult
