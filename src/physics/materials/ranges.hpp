// Says when a material first leaves the range of its fit or table.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

void register_ranges(Reader& reader, Registry& registry);

}  // namespace tumult
