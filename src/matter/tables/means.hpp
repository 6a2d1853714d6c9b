// Putting an opacity together from means that come in separate tables.
#pragma once

#include "matter/tables/table.hpp"

namespace tumult {

// Whether the bounds agree to the digits that files give.
bool same_groups(const std::vector<double>& a, const std::vector<double>& b);

// Sets one quantity of the part "opacity" to that of `source`. Where their grids differ, the part
// gets the nodes of both, so that no mean changes. Throws a TableFault if their groups differ.
void take_mean(Table& table, const Table& source, const std::string& quantity);

}  // namespace tumult
