// The list of packages.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

void register_packages(Reader& reader, Registry& registry);

}  // namespace tumult
