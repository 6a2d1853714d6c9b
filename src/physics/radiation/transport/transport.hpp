// Multigroup radiation transport by discrete ordinates. See docs/transport.md.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Follows the problem's set-up and diffusion, and precedes whatever else edits the state.
void register_transport(Reader& reader, Registry& registry);

}  // namespace tumult
