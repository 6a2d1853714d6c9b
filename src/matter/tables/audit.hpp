// Finding and mending the parts of a table that would trouble a run.
#pragma once

#include "matter/tables/table.hpp"

namespace tumult {

// A line for each kind of flat, falling or unphysical region, with its size and place.
std::vector<std::string> audit(const Table& table);

// Makes energy rise with temperature, and keeps pressure from falling with density. Returns a line
// for each kind of change.
std::vector<std::string> repair(Sheet& eos);

}  // namespace tumult
