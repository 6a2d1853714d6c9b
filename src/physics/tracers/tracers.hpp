// Particles that drift with the flow, or stay put as probes, and sample fields. Every rank keeps
// all their positions, so remeshing and balancing never move any.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Follows every package whose fields they may sample.
void register_tracers(Reader& reader, Registry& registry);

}  // namespace tumult
