// Mending nodes that a file gives, but that cannot be interpolated. Each change adds a remark.
#pragma once

#include "matter/tables/table.hpp"

namespace tumult {

// Fills in values that are not finite from the nodes of the same density. Throws a TableFault if
// there are too many of them to be strays.
void fill_gaps(Table& table);

// Suits a part to logarithmic axes: nodes at zero go, and an only node gets a twin.
void fit_logarithmic_axes(Table& table, const std::string& part);

}  // namespace tumult
