// The magnetic field of the regions.
#pragma once

#include "deck/reader.hpp"
#include "package/user_class.hpp"
#include "physics/setup/cut_cells.hpp"
#include "physics/setup/initial_field.hpp"

namespace tumult {

// The sum of each region's uniform field and that of the first of the classes that gives one.
InitialField read_region_field(Reader& reader, bool magnetic,
                               const std::vector<std::string>& blocks, const RegionFinder& find,
                               const std::vector<UserClass>& classes);

}  // namespace tumult
