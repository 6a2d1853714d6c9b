// Laser beams, as rays that refract and heat the electrons by inverse bremsstrahlung.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Follows radiation, so that conduction spreads the heat in the step that brings it.
void register_lasers(Reader& reader, Registry& registry);

}  // namespace tumult
