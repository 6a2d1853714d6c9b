// The initial state as regions: shapes, each filled with materials.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

Problem read_regions(Reader& reader, Registry& registry);

}  // namespace tumult
