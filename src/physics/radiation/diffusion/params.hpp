// What a deck says about radiation diffusion.
#pragma once

#include "physics/radiation/coupling/params.hpp"

namespace tumult {

// Nothing if the package is off.
std::optional<RadiationParams> read_diffusion(Reader& reader, Registry& registry);

}  // namespace tumult
