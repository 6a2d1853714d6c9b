#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

void register_self_gravity(Reader& reader, Registry& registry);

}  // namespace tumult
