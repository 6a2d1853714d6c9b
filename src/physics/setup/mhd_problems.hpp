// RIOT's initial states with a magnetic field.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

Problem read_magnetic_shock_tube(Reader& reader, Registry& registry);
Problem read_field_loop(Reader& reader, Registry& registry);
Problem read_orszag_tang(Reader& reader, Registry& registry);
Problem read_alfven_wave(Reader& reader, Registry& registry);

}  // namespace tumult
