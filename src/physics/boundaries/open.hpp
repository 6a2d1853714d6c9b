// The open boundaries `diode` and `hydrostatic`, and what gravity does to the other open ones.
// docs/mesh.md describes them.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Follows gravity and the problem's set-up.
void register_open_boundaries(Reader& reader, Registry& registry);

}  // namespace tumult
