// Particles that drift with the flow, or stay put as probes, and sample fields.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Follows every package whose fields they may sample.
void register_tracers(Reader& reader, Registry& registry);

}  // namespace tumult
