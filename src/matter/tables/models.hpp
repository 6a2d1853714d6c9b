// Turning the sheets of a table into models. Each throws an InputError if the table lacks the
// sheet.
#pragma once

#include "matter/eos.hpp"
#include "matter/ionisation.hpp"
#include "matter/opacity.hpp"
#include "matter/owned.hpp"
#include "matter/tables/table.hpp"

namespace tumult {

// `part` is total, ions or electrons. A table other than SP5 is inverted if it is by energy, and
// repaired, as `repairs` tells.
Owned<Eos> eos_from_table(const Table& table, const std::string& part, bool with_energy_grid,
                          std::vector<std::string>& repairs);

Owned<Opacity> opacity_from_table(const Table& table, const std::string& sheet);

// Its atomic mass and number are left to the caller.
Owned<Ionisation> ionisation_from_table(const Table& table);

}  // namespace tumult
