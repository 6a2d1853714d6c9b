// The list of packages.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

void register_packages(Reader& reader, Registry& registry,
                       const std::vector<Registration>& more = {});

}  // namespace tumult
