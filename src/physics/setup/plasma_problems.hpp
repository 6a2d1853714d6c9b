// RIOT's problem generators for a plasma. They fill the mesh with material 0.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

Problem read_relaxation(Reader& reader, Registry& registry);
Problem read_heat_mode(Reader& reader, Registry& registry);
Problem read_heat_pulse(Reader& reader, Registry& registry);

}  // namespace tumult
