// The deck's refinement criteria, as a package. It comes after all that add fields.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

void register_criteria(Reader& reader, Registry& registry);

}  // namespace tumult
