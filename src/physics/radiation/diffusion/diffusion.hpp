// Multigroup radiation, by P1 or by diffusion. docs/radiation.md has the equations.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Follows hydrodynamics, whose closure it reads, and precedes whatever else edits the state.
void register_diffusion(Reader& reader, Registry& registry);

}  // namespace tumult
