// The ionization package: separate temperatures of ions and electrons, their exchange of heat,
// conduction and viscosity. See docs/plasma.md.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Precedes hydrodynamics, which carries the electrons and lets this close the cells.
void register_electrons(Reader& reader, Registry& registry);

// The processes, which follow radiation.
void register_plasma(Reader& reader, Registry& registry);

}  // namespace tumult
