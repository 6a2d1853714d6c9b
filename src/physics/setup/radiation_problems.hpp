// RIOT's problem generators for radiation transport. Each defines the boundary `ic` along x1.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

Problem read_radiating_shock(Reader& reader, Registry& registry);
Problem read_pipe(Reader& reader, Registry& registry);

}  // namespace tumult
