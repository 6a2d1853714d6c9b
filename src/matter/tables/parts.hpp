// The parts of an equation of state as a run needs them: total, ions and electrons, by temperature.
#pragma once

#include "matter/tables/table.hpp"

namespace tumult {

// Of the three parts, two on one grid give the third.
void complete_parts(Table& table);

// Whether the table is by density and energy, and has to be inverted before a run can use it.
bool needs_inversion(const Table& table);

// Its parts on one axis of temperatures. Adds a line for each kind of node that had to be left out.
// Throws an InputError if nothing is left.
Table inverted(const Table& table, std::vector<std::string>& lines);

}  // namespace tumult
