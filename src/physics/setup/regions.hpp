// The initial state as regions: shapes, each filled with uniform materials.
#pragma once

#include "deck/reader.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

Problem read_regions(Reader& reader, const std::vector<Material>& materials);

}  // namespace tumult
