// Finding and mending the parts of a table that would trouble a run.
#pragma once

#include "matter/tables/table.hpp"

namespace tumult {

// A line for each kind of flat, falling or unphysical region, with its size and place.
std::vector<std::string> audit(const Table& table);

// Makes the energy of a part rise with temperature. In the total, it also keeps each branch of an
// isotherm from falling with density; of two parts, the ions take that change. Returns the part,
// and adds a line for each kind of change.
Sheet repaired(const Table& table, const std::string& part, std::vector<std::string>& lines);

// A line if ions and electrons, on the total's grid, do not add up to it.
void audit_sum(const Table& table, std::vector<std::string>& lines);

// What is changed in each part when the table is used as an equation of state.
std::vector<std::string> repairs_of(const Table& table);

}  // namespace tumult
